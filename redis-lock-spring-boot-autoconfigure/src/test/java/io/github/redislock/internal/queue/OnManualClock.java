package io.github.redislock.internal.queue;

import static io.github.redislock.internal.queue.Simulation.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.Tenure;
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

/** Instances on a simulated Redis, for tests that count time and commands exactly. */
abstract class OnManualClock {
    final ManualClock clock = new ManualClock();
    final SimulatedRedis redis = new SimulatedRedis(clock, new Random(1));
    final Queues holder = instance(redis.link(false), Limits.DEFAULT);

    Queues instance(SimulatedLink link, Limits limits) {
        return new Queues(new RedisStore(link, ""), clock, RedisLockSettings.defaults(), limits);
    }

    Tenure take(Queues instance, String name, Mode mode) {
        CompletableFuture<Outcome> call = call(instance, name, mode, 0);
        clock.pass(20);
        return tenure(call);
    }

    List<CompletableFuture<Outcome>> callMany(Queues instance, int names) {
        return IntStream.range(0, names).mapToObj(i -> call(instance, "n" + i)).toList();
    }

    CompletableFuture<Outcome> call(Queues instance, String name) {
        return call(instance, name, Mode.EXCLUSIVE, 60_000);
    }

    CompletableFuture<Outcome> call(Queues instance, String name, Mode mode, long waitMillis) {
        Terms terms = new Terms(mode, 30_000 * MILLISECOND, true, 0, Clock.FOREVER, 100 * MILLISECOND, false);
        return call(instance, name, terms, waitMillis);
    }

    CompletableFuture<Outcome> call(Queues instance, String name, Terms terms, long waitMillis) {
        long waitEnd = clock.now() + waitMillis * MILLISECOND;
        Request request =
                new Request(terms, Thread.currentThread(), clock.now(), waitEnd, waitEnd + 2000 * MILLISECOND, false);
        return instance.acquire(new LockKey("", name), request, false);
    }

    static Tenure tenure(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null)).isInstanceOf(Outcome.Granted.class);
        return ((Outcome.Granted) call.join()).tenures().get(0);
    }

    static String reason(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null)).isInstanceOf(Outcome.Unavailable.class);
        return ((Outcome.Unavailable) call.join()).reason();
    }
}
