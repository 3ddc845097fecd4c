package io.github.redislock.test;

import io.github.redislock.LockHolder;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.store.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store of a single instance. It needs no queue, because no other instance competes. Whatever frees a lock makes
 * the waiters try again.
 */
final class MemoryStore implements LockStore {
    private static final String ELSEWHERE = "held elsewhere";

    private final Map<LockKey, Map<String, Holder>> locks = new HashMap<>();
    private final Set<String> elsewhere = new HashSet<>();
    private final Set<String> doomed = new HashSet<>();
    private final List<String> taken = new ArrayList<>();
    private boolean unavailable;
    private long lastFence;
    private volatile @Nullable Grants waiters;

    synchronized void holdElsewhere(String name) {
        elsewhere.add(name);
    }

    void releaseElsewhere(String name) {
        synchronized (this) {
            elsewhere.remove(name);
        }
        wakeWaiters();
    }

    synchronized void delete(String name) {
        locks.keySet().removeIf(key -> key.name().equals(name));
    }

    synchronized void loseNext(String name) {
        doomed.add(name);
    }

    synchronized void unavailable(boolean down) {
        unavailable = down;
    }

    synchronized List<String> taken() {
        return List.copyOf(taken);
    }

    /** Returns the names that were held. */
    synchronized List<String> reset() {
        List<String> held = locks.keySet().stream().map(LockKey::name).toList();
        locks.clear();
        elsewhere.clear();
        doomed.clear();
        taken.clear();
        unavailable = false;
        return held;
    }

    void wakeWaiters() {
        Grants grants = waiters;
        if (grants != null) {
            grants.resumed();
        }
    }

    @Override
    public CompletableFuture<Boolean> set(Token token, long ttl, boolean mayBlock, BooleanSupplier wanted) {
        return step(() -> take(token, ttl));
    }

    @Override
    public CompletableFuture<Boolean> tryLock(LockKey key, String value, long ttl) {
        return step(() -> take(new Token(key, Mode.EXCLUSIVE, value), ttl));
    }

    @Override
    public CompletableFuture<Answer> acquire(
            Token token, long ttl, @Nullable Place place, boolean fenced, BooleanSupplier wanted) {
        return step(() -> prolong(token, ttl) || take(token, ttl)
                ? new Answer(true, token.value(), fenced ? nextFence() : 0, -1)
                : new Answer(false, describe(token.key()).map(LockHolder::token).orElse(ELSEWHERE), 0, -1));
    }

    @Override
    public CompletableFuture<Standing> extend(Token token, long ttl) {
        return step(() -> {
            Holder holder = holders(token.key()).get(token.value());
            return standing(token, holder != null && prolong(token, Math.max(ttl, holder.left())));
        });
    }

    @Override
    public CompletableFuture<Standing> shorten(Token token, long ttl) {
        return step(() -> standing(token, prolong(token, ttl)));
    }

    @Override
    public CompletableFuture<Boolean> reassign(LockKey key, String value, String successor, long ttl) {
        return step(() -> replace(key, value, "", 0) && take(new Token(key, Mode.EXCLUSIVE, successor), ttl));
    }

    @Override
    public CompletableFuture<Boolean> renew(LockKey key, String value, long ttl) {
        return shorten(new Token(key, Mode.EXCLUSIVE, value), ttl).thenApply(Standing.HELD::equals);
    }

    @Override
    public CompletableFuture<Standing> release(Token token, long rest, boolean quiet, boolean mayBlock) {
        CompletableFuture<Standing> held = step(() -> standing(
                token,
                replace(token.key(), token.value(), "resting|", rest)
                        && !doomed.remove(token.key().name())));
        // A failed release wakes nobody. Otherwise, waiters that give up in an outage would wake each other for ever.
        if (!held.isCompletedExceptionally()) {
            wakeWaiters();
        }
        return held;
    }

    @Override
    public CompletableFuture<Fence> fence(Token token) {
        return step(() -> {
            boolean held = holders(token.key()).containsKey(token.value());
            return new Fence(standing(token, held), held ? nextFence() : 0);
        });
    }

    @Override
    public CompletableFuture<Boolean> unlock(LockKey key, String value) {
        return release(new Token(key, Mode.EXCLUSIVE, value), 0, true, false).thenApply(Standing.HELD::equals);
    }

    @Override
    public CompletableFuture<Optional<LockHolder>> holder(LockKey key) {
        return step(() -> describe(key));
    }

    @Override
    public CompletableFuture<Boolean> revoke(LockKey key, String value, long ttl) {
        return step(() -> {
            boolean held =
                    describe(key).filter(holder -> holder.token().equals(value)).isPresent();
            if (held) {
                Map.copyOf(holders(key)).forEach((each, holder) -> replace(key, each, "revoked|", holder.left()));
            }
            return held && !elsewhere.contains(key.name());
        });
    }

    @Override
    public boolean needsAcknowledgement(LockKey key) {
        return false;
    }

    @Override
    public void listen(Grants grants) {
        waiters = grants;
    }

    /** Treats every failure as a refusal, so that a test of an outage fails at once and does not wait. */
    @Override
    public Failure classify(Throwable failure) {
        return Failure.REFUSED;
    }

    @Override
    public void close() {}

    private synchronized <T> CompletableFuture<T> step(Supplier<T> step) {
        return unavailable
                ? CompletableFuture.failedFuture(new IllegalStateException("The test simulates an outage"))
                : CompletableFuture.completedFuture(step.get());
    }

    private Map<String, Holder> holders(LockKey key) {
        Map<String, Holder> holders = locks.getOrDefault(key, new HashMap<>());
        holders.values().removeIf(holder -> holder.left() <= 0);
        return holders;
    }

    private boolean take(Token token, long ttl) {
        Map<String, Holder> holders = holders(token.key());
        int weight = weight(holders);
        if (elsewhere.contains(token.key().name())
                || !holders.values().stream().allMatch(other -> token.mode().fitsBeside(other.mode(), weight))) {
            return false;
        }
        holders.put(token.value(), Holder.lasting(token.mode(), ttl));
        locks.put(token.key(), holders);
        return taken.add(token.key().name());
    }

    private boolean prolong(Token token, long ttl) {
        return holders(token.key()).replace(token.value(), Holder.lasting(token.mode(), ttl)) != null;
    }

    /** Removes a holder. If {@code life} is positive, a marked entry replaces it for that long. */
    private boolean replace(LockKey key, String value, String mark, long life) {
        Map<String, Holder> holders = holders(key);
        Holder holder = holders.remove(value);
        if (holder != null && life > 0) {
            holders.put(mark + value, Holder.lasting(holder.mode(), life));
        }
        if (holders.isEmpty()) {
            locks.remove(key);
        }
        return holder != null;
    }

    private Optional<LockHolder> describe(LockKey key) {
        if (elsewhere.contains(key.name())) {
            return Optional.of(Values.describe(ELSEWHERE, ELSEWHERE, -1, 1, 0));
        }
        Map<String, Holder> holders = holders(key);
        // As in Redis, a shared lock lasts as long as its longest hold.
        long left = holders.values().stream().mapToLong(Holder::left).max().orElse(0);
        return holders.keySet().stream()
                .findAny()
                .map(value -> Values.describe(value, value, left / 1_000_000, weight(holders), 0));
    }

    private Standing standing(Token token, boolean held) {
        if (held) {
            return Standing.HELD;
        }
        return describe(token.key())
                .map(other -> other.kind() == LockHolder.Kind.REVOKED ? Standing.REVOKED : Standing.OTHER_HOLDER)
                .orElse(Standing.KEY_GONE);
    }

    private static int weight(Map<String, Holder> holders) {
        return holders.values().stream()
                .mapToInt(holder -> holder.mode().weight())
                .sum();
    }

    private long nextFence() {
        lastFence = Math.max(lastFence + FENCE_RANGE, System.currentTimeMillis() * 1000);
        return lastFence;
    }

    private record Holder(Mode mode, long expiry) {
        static Holder lasting(Mode mode, long life) {
            return new Holder(mode, System.nanoTime() + life);
        }

        long left() {
            return expiry - System.nanoTime();
        }
    }
}
