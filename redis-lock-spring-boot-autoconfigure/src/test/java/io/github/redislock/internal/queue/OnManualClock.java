package io.github.redislock.internal.queue;

import static io.github.redislock.internal.queue.Simulation.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.queue.SimulatedRedis.SimulatedLink;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Instances on a simulated Redis, for tests that count time and commands exactly. */
abstract class OnManualClock {
    final ManualClock clock = new ManualClock();
    final SimulatedRedis redis = new SimulatedRedis(clock, new Random(1));
    final LocalLocks holder = instance(redis.link(false), Limits.DEFAULT);

    LocalLocks instance(SimulatedLink link, Limits limits) {
        return new LocalLocks(new RedisStore(link, ""), clock, RedisLockSettings.defaults(), limits);
    }

    KeyLease take(LocalLocks instance, String name, Mode mode) {
        CompletableFuture<Outcome> call = call(instance, name, mode, 0);
        clock.pass(20);
        return keyLease(call);
    }

    List<CompletableFuture<Outcome>> callMany(LocalLocks instance, int names) {
        return IntStream.range(0, names).mapToObj(i -> call(instance, "n" + i)).toList();
    }

    CompletableFuture<Outcome> call(LocalLocks instance, String name) {
        return call(instance, name, Mode.EXCLUSIVE, 60_000);
    }

    CompletableFuture<Outcome> call(LocalLocks instance, String name, Mode mode, long waitMillis) {
        return call(instance, name, terms(mode), waitMillis);
    }

    CompletableFuture<Outcome> call(LocalLocks instance, String name, Terms terms, long waitMillis) {
        return instance.acquire(new LockKey("", name), request(terms, waitMillis), false);
    }

    CompletableFuture<Outcome> callAll(LocalLocks instance, String... names) {
        return instance.acquireAll(keys(names), request(terms(Mode.EXCLUSIVE), 60_000), false);
    }

    Request request(Terms terms, long waitMillis) {
        long waitEnd = clock.now() + waitMillis * MILLISECOND;
        return new Request(terms, Thread.currentThread(), clock.now(), waitEnd, waitEnd + 2000 * MILLISECOND, false);
    }

    static Terms terms(Mode mode) {
        return new Terms(mode, 30_000 * MILLISECOND, true, 0, Clock.FOREVER, 100 * MILLISECOND, false);
    }

    static List<LockKey> keys(String... names) {
        return Stream.of(names).map(name -> new LockKey("", name)).toList();
    }

    /** Fails unless the call was granted. */
    static void release(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null))
                .isInstanceOfSatisfying(
                        Outcome.Granted.class, granted -> granted.keyLeases().forEach(KeyLease::discard));
    }

    static KeyLease keyLease(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null)).isInstanceOf(Outcome.Granted.class);
        return ((Outcome.Granted) call.join()).keyLeases().get(0);
    }

    static String reason(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null)).isInstanceOf(Outcome.Unavailable.class);
        return ((Outcome.Unavailable) call.join()).reason();
    }
}
