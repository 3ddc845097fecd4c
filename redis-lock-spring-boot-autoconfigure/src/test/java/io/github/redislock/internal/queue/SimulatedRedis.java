package io.github.redislock.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.link.NotSentException;
import io.github.redislock.internal.link.driver.ErrorReplies;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.time.Futures;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** The real store and scripts on a manual clock, behind links that delay, reorder and lose requests, replies and grants. */
final class SimulatedRedis {
    private static final long MILLISECOND = 1_000_000;
    private static final long COMMAND_TIMEOUT = 2000 * MILLISECOND;

    final LuaRedis server;
    private final ManualClock clock;
    private final Random random;
    private final Map<String, SimulatedLink> subscribers = new HashMap<>();

    double faultRate;

    /** Until then nothing travels. */
    long pausedUntil;

    boolean replicationStalled;
    boolean publishRefused;
    boolean clustered;
    int messages;
    int calls;
    int releasedCalls;
    int crossSlotErrors;
    ToIntFunction<byte[]> slotOf = key -> 0;

    SimulatedRedis(ManualClock clock, Random random) {
        this.clock = clock;
        this.random = random;
        this.server = new LuaRedis(clock::now, this::publish);
    }

    SimulatedLink link(boolean replicated) {
        return new SimulatedLink(replicated);
    }

    LockStore connect(boolean replicated) {
        return new RedisStore(link(replicated), "");
    }

    private boolean publish(String channel, byte[] message) {
        if (!publishRefused && !fault()) {
            messages++;
            SimulatedLink link = subscribers.get(channel);
            link.travel(() -> link.listener.accept(message));
        }
        return !publishRefused;
    }

    private boolean fault() {
        return random.nextDouble() < faultRate;
    }

    final class SimulatedLink implements Link {
        private final boolean replicated;
        private Consumer<byte[]> listener;

        /** A dead link carries nothing, which to Redis looks like a dead or frozen process. */
        boolean dead;

        boolean released;

        private SimulatedLink(boolean replicated) {
            this.replicated = replicated;
        }

        @Override
        public CompletableFuture<List<Object>> send(Call call) {
            CompletableFuture<List<Object>> reply = new CompletableFuture<>();
            if (!call.isWanted()) {
                reply.completeExceptionally(new NotSentException("unwanted", null));
                return reply;
            }
            calls++;
            if (Arrays.stream(call.keys()).mapToInt(slotOf).distinct().count() > 1) {
                crossSlotErrors++;
                travel(() -> reply.completeExceptionally(ErrorReplies.of("ERR CROSSSLOT Keys in request")));
                return reply;
            }
            var timeout = clock.at(
                    clock.now() + COMMAND_TIMEOUT,
                    () -> reply.completeExceptionally(new TimeoutException("no answer")));
            Futures.when(reply, (answer, failure) -> timeout.cancel());
            if (fault()) {
                travel(() -> reply.completeExceptionally(new TimeoutException("lost reply")));
            }
            if (fault()) {
                travel(() -> reply.completeExceptionally(new TimeoutException("lost request")));
            } else {
                travel(() -> {
                    Call sent = released ? ReleasedScripts.translate(call) : call;
                    releasedCalls += sent.equals(call) ? 0 : 1;
                    List<Object> answer = server.run(sent);
                    if (!(replicated && replicationStalled && server.wrote() && call.awaitsReplicas(answer))) {
                        travel(() -> reply.complete(answer));
                    }
                });
            }
            return reply;
        }

        private void travel(Runnable arrival) {
            long delay = random.nextLong(fault() ? 2500 * MILLISECOND : 2 * MILLISECOND);
            clock.at(clock.now() + delay, () -> {
                if (clock.now() < pausedUntil) {
                    clock.at(pausedUntil, arrival);
                } else if (!dead) {
                    arrival.run();
                }
            });
        }

        @Override
        public boolean needsAcknowledgement(byte[] key) {
            return replicated;
        }

        @Override
        public void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
            listener = onMessage;
            subscribers.put(new String(channel, UTF_8), this);
        }

        @Override
        public boolean takesUnrelatedKeys() {
            return !released && !clustered;
        }

        @Override
        public List<byte[]> spareKeyOnEachPrimary(String keyPrefix) {
            throw new AssertionError("the simulation has no operator");
        }

        @Override
        public boolean isSubscribed() {
            return true;
        }

        @Override
        public void publishRefused() {}

        @Override
        public void close() {}
    }
}
