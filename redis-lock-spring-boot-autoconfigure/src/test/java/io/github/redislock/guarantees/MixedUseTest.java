package io.github.redislock.guarantees;

import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.redislock.Lease;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Task;
import io.github.redislock.internal.front.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every mode, form and option at once on a few names, with callers that give up at any moment. */
class MixedUseTest extends OwnServer {

    private static final int NAMES = 3;
    private static final int PERMITS = 2;
    private static final int THREADS = 12;

    /** What a holder of each mode adds to its name's tally, so that one number shows who is inside. */
    private static final int READER = 1;

    private static final int PERMIT = 1_000;
    private static final int WRITER = 1_000_000;

    private final List<AtomicInteger> inside =
            Stream.generate(AtomicInteger::new).limit(NAMES).toList();
    private final Queue<Integer> overlaps = new ConcurrentLinkedQueue<>();
    private final AtomicInteger served = new AtomicInteger();

    @Test
    void nobodyOverlapsAndNothingIsLeft() throws Exception {
        List<RedisLockTemplate> instances =
                List.of(direct(), direct(), direct(settings().maxTurn(Duration.ZERO)));
        List<Random> seeded = IntStream.range(0, THREADS).mapToObj(Random::new).toList();
        Task.race(
                THREADS,
                Integer.getInteger("rounds", 300),
                thread -> call(instances.get(thread % instances.size()), seeded.get(thread)));

        awaitNoKeys();
        assertThat(overlaps).isEmpty();
        assertThat(served).hasValueGreaterThan(100);
        eventually(() -> assertThat(instances)
                .extracting(Engine::monitorOf)
                .allMatch(monitor -> monitor.leasesHeld() == 0 && monitor.waiters() == 0 && monitor.losses() == 0));
    }

    @Test
    void ofManyWhoTryAtOnceExactlyAsManyAsFitSucceed() throws Exception {
        List<RedisLockTemplate> instances = List.of(direct(), direct());
        for (int permits : List.of(0, 1, 2, 7, 40, 50)) {
            Queue<Lease> leases = new ConcurrentLinkedQueue<>();
            CyclicBarrier together = new CyclicBarrier(50);
            Task.race(50, 1, thread -> {
                RedisLockTemplate locks = instances.get(thread % 2);
                together.await();
                (permits == 0 ? locks.lock(NAME) : locks.semaphore(NAME, permits))
                        .tryAcquire()
                        .ifPresent(leases::add);
            });
            assertThat(leases).hasSize(Math.max(1, permits));
            leases.forEach(Lease::close);
        }
    }

    private void call(RedisLockTemplate locks, Random random) throws Exception {
        int name = random.nextInt(NAMES);
        int other = (name + 1) % NAMES;
        Use use = switch (random.nextInt(5)) {
            case 0 -> new Use(locks.readLock(NAME + name), READER, List.of(name));
            case 1 -> new Use(locks.semaphore(NAME + name, PERMITS), PERMIT, List.of(name));
            case 2 -> new Use(locks.lockAll(List.of(NAME + name, NAME + other)), WRITER, List.of(name, other));
            case 3 -> new Use(locks.lock(NAME + name).fenced(), WRITER, List.of(name));
            default -> new Use(locks.lock(NAME + name), WRITER, List.of(name));
        };
        RedisLock lock = use.lock()
                .ttl(ofMinutes(1 + random.nextInt(2)))
                .autoRenew(random.nextInt(4) > 0)
                .waitUpTo(PATIENCE);
        long pause = random.nextInt(1_000_000);
        switch (random.nextInt(4)) {
            case 0 -> lock.run(lease -> work(use, pause));
            case 1 -> lock.waitUpTo(ofMillis(random.nextInt(3))).tryRun(lease -> work(use, pause));
            case 2 -> {
                Future<Object> future = lock.executeAsync(lease -> completedFuture(work(use, pause)));
                LockSupport.parkNanos(pause);
                if (!future.cancel(true)) {
                    result(future);
                }
            }
            default -> {
                Task<Throwable> task = Task.start(() -> catchThrowable(() -> lock.run(lease -> work(use, pause))));
                LockSupport.parkNanos(pause);
                task.interrupt();
                assertThat(result(task))
                        .matches(thrown -> thrown == null || thrown instanceof LockInterruptedException);
            }
        }
    }

    private Object work(Use use, long pause) {
        for (int name : use.names()) {
            int tally = inside.get(name).addAndGet(use.weight());
            if (tally != WRITER && tally >= PERMIT && (tally % PERMIT != 0 || tally > PERMITS * PERMIT)) {
                overlaps.add(tally);
            }
        }
        LockSupport.parkNanos(pause / 4);
        use.names().forEach(name -> inside.get(name).addAndGet(-use.weight()));
        return served.incrementAndGet();
    }

    private record Use(RedisLock lock, int weight, List<Integer> names) {}
}
