package io.github.redislock.internal.queue;

import io.github.redislock.LockHolder;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.Token;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The scripts' rules on a manual clock, behind links that delay, reorder and lose requests, replies and grants. */
final class SimulatedRedis {
    private static final long MILLISECOND = 1_000_000;

    private final ManualClock clock;
    private final Random random;
    private final Map<LockKey, Map<String, Entry>> holders = new HashMap<>();
    private final Map<LockKey, Map<String, Queued>> places = new HashMap<>();
    private long lastFence;
    double faultRate;
    int grants;

    SimulatedRedis(ManualClock clock, Random random) {
        this.clock = clock;
        this.random = random;
    }

    LockStore connect(boolean acknowledged) {
        return new Connection(acknowledged);
    }

    boolean holds(Token token) {
        return holders(token.key()).containsKey(token.id());
    }

    boolean isEmpty() {
        return List.copyOf(holders.keySet()).stream()
                        .allMatch(key -> holders(key).isEmpty())
                && places.values().stream()
                        .flatMap(queue -> queue.values().stream())
                        .allMatch(place -> place.expiry() <= clock.now());
    }

    private Map<String, Entry> holders(LockKey key) {
        Map<String, Entry> live = holders.computeIfAbsent(key, absent -> new HashMap<>());
        live.values().removeIf(entry -> entry.expiry() <= clock.now());
        return live;
    }

    private Map<String, Queued> places(LockKey key) {
        return places.computeIfAbsent(key, absent -> new LinkedHashMap<>());
    }

    private boolean fits(Token token) {
        Collection<Entry> live = holders(token.key()).values();
        return live.isEmpty() || token.mode().fitsBeside(live.iterator().next().mode(), live.size());
    }

    private void take(Token token, long life) {
        holders(token.key()).put(token.id(), new Entry(token.mode(), clock.now() + life));
        places(token.key()).remove(token.id());
    }

    private void advance(LockKey key) {
        for (Queued place : List.copyOf(places(key).values())) {
            long left = place.expiry() - clock.now();
            if (left <= 0) {
                places(key).remove(place.token().id());
            } else if (fits(place.token())) {
                take(place.token(), Math.min(left, place.ttl()));
                grants++;
                if (!fault()) {
                    travel(() -> place.listener().granted(place.token().value(), place.attempt()));
                }
            } else {
                return;
            }
        }
    }

    private boolean fault() {
        return random.nextDouble() < faultRate;
    }

    private void travel(Runnable arrival) {
        clock.at(clock.now() + random.nextLong(fault() ? 2500 * MILLISECOND : 2 * MILLISECOND), arrival);
    }

    private <T> CompletableFuture<T> call(Supplier<T> script) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        if (fault()) {
            travel(() -> reply.completeExceptionally(new TimeoutException("lost reply")));
        }
        if (fault()) {
            travel(() -> reply.completeExceptionally(new TimeoutException("lost request")));
        } else {
            travel(() -> {
                T answer = script.get();
                travel(() -> reply.complete(answer));
            });
        }
        return reply;
    }

    private record Entry(Mode mode, long expiry) {}

    private record Queued(Token token, long expiry, long ttl, int attempt, LockStore.Grants listener) {}

    private final class Connection implements LockStore {
        private final boolean acknowledged;
        private Grants listener;

        Connection(boolean acknowledged) {
            this.acknowledged = acknowledged;
        }

        @Override
        public CompletableFuture<Boolean> set(LockKey key, String value, long ttl, boolean mayBlock) {
            Token token = new Token(key, Mode.EXCLUSIVE, value);
            return call(() -> {
                boolean free = fits(token);
                if (free) {
                    take(token, ttl);
                }
                return free;
            });
        }

        @Override
        public CompletableFuture<Answer> acquire(Token token, long ttl, Place place, boolean fenced) {
            LockKey key = token.key();
            return call(() -> {
                if (!holders(key).isEmpty()) {
                    advance(key);
                }
                if (holds(token)
                        || holders(key).isEmpty()
                        || (fits(token) && places(key).isEmpty())) {
                    take(token, ttl);
                    advance(key);
                    return new Answer(true, token.value(), fenced ? ++lastFence : 0, -1);
                }
                if (place != null) {
                    places(key)
                            .put(
                                    token.id(),
                                    new Queued(token, clock.now() + PLACE_LIFE, ttl, place.attempt(), listener));
                }
                return new Answer(false, "someone", 0, -1);
            });
        }

        @Override
        public CompletableFuture<Boolean> extend(Token token, long ttl) {
            return call(() -> {
                boolean held = holds(token);
                if (held) {
                    take(token, ttl);
                }
                return held;
            });
        }

        @Override
        public CompletableFuture<Boolean> release(Token token, long rest, boolean quiet) {
            return call(() -> {
                boolean held = holders(token.key()).remove(token.id()) != null;
                places(token.key()).remove(token.id());
                advance(token.key());
                return held;
            });
        }

        @Override
        public CompletableFuture<Long> fence(Token token) {
            return call(() -> holds(token) ? ++lastFence : 0);
        }

        @Override
        public boolean needsAcknowledgement(LockKey key) {
            return acknowledged;
        }

        @Override
        public void listen(Grants grants) {
            listener = grants;
        }

        @Override
        public boolean isRefusal(Throwable failure) {
            return false;
        }

        @Override
        public CompletableFuture<Boolean> shorten(Token token, long ttl) {
            return extend(token, ttl);
        }

        @Override
        public CompletableFuture<Boolean> renew(LockKey key, String value, long ttl) {
            throw new AssertionError("not for queues");
        }

        @Override
        public CompletableFuture<Boolean> unlock(LockKey key, String value) {
            throw new AssertionError("not for queues");
        }

        @Override
        public CompletableFuture<Optional<LockHolder>> holder(LockKey key) {
            throw new AssertionError("not for queues");
        }

        @Override
        public CompletableFuture<Boolean> revoke(LockKey key, String value, long ttl) {
            throw new AssertionError("not for queues");
        }

        @Override
        public void close() {}
    }
}
