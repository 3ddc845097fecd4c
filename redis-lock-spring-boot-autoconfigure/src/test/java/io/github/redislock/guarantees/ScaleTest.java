package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Task;
import io.github.redislock.fixtures.ChildJvm;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Many names and many callers cost no threads or connections, and leave nothing behind. */
@Timeout(300)
class ScaleTest extends OwnServer {

    @Test
    void waitersOnFiveThousandNamesNeedNoMoreThreadsConnectionsOrChannels() throws Exception {
        RedisLockTemplate holder = direct();
        RedisLockTemplate waiting = direct();
        List<String> names = names(5_000);
        Lease all = holder.lockAll(names).acquire();
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        List<CompletableFuture<Object>> waiters = names.stream()
                .map(name ->
                        waiting.lock(name).waitUpTo(ofMinutes(2)).<Object>executeAsync(lease -> completedFuture(name)))
                .toList();
        until(
                "the last waits in Redis",
                () -> holder.holder(names.get(4_999)).orElseThrow().waiting() == 1);
        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThan(threads + 20);
        assertThat(Integer.parseInt(redis.info("connected_clients"))).isLessThan(10);
        assertThat(Integer.parseInt(redis.info("pubsub_channels"))).isLessThanOrEqualTo(2);
        all.close();
        for (Future<Object> waiter : waiters) {
            result(waiter);
        }
        awaitNoKeys();
    }

    @Test
    void lockAllTakesTenThousandNames() {
        direct().lockAll(names(10_000)).run(lease -> assertThat(keyCount()).isEqualTo(10_000));
        awaitNoKeys();
    }

    @Test
    void tenThousandWaitersOnOneNameAreAllServed() throws Exception {
        RedisLock lock = direct().lock(NAME).waitUpTo(ofMinutes(2));
        Lease first = lock.acquire();
        AtomicInteger served = new AtomicInteger();
        List<CompletableFuture<Integer>> waiters = Stream.generate(
                        () -> lock.executeAsync(lease -> completedFuture(served.getAndIncrement())))
                .limit(10_000)
                .toList();
        first.close();
        for (int i = 0; i < waiters.size(); i++) {
            assertThat(result(waiters.get(i))).isEqualTo(i);
        }
    }

    @Test
    @Tag("wide")
    void tenThousandLocksAreRenewedWhileTheCommonPoolIsBlocked() throws Exception {
        RedisLockTemplate locks = direct(settings().ttl(ofSeconds(3)));
        Semaphore gate = new Semaphore(0);
        int blockers = ForkJoinPool.getCommonPoolParallelism() * 2;
        IntStream.range(0, blockers).forEach(i -> ForkJoinPool.commonPool().execute(gate::acquireUninterruptibly));
        try {
            List<Lease> leases = names(10_000).stream().map(locks::acquire).toList();
            throughout(ofSeconds(7), () -> assertThat(keyCount()).isEqualTo(10_000));
            leases.forEach(Lease::close);
        } finally {
            gate.release(blockers);
        }
    }

    @Test
    @Tag("wide")
    void millionNamesLeaveNothingInTheHeapOrInRedis() throws Exception {
        RedisLockTemplate locks = direct();
        RedisLockTemplate other = direct();
        AtomicInteger next = new AtomicInteger();
        Task.Step use = thread -> {
            int i = next.getAndIncrement();
            String name = NAME + i;
            switch (i % 50) {
                case 0 ->
                    locks.run(
                            name,
                            lease -> assertThat(other.lock(name)
                                            .waitUpTo(ofMillis(1))
                                            .tryAcquire())
                                    .isEmpty());
                case 1 -> locks.lock(name).ttl(SHORT_TTL).autoRenew(false).acquire();
                case 2 -> locks.readLock(name).run(lease -> {});
                case 3 -> locks.semaphore(name, 2).run(lease -> {});
                case 4 -> locks.lock(name).fenced().run(lease -> {});
                default -> locks.run(name, lease -> {});
            }
        };
        Task.race(100, 100, use);
        awaitNoKeys();
        long before = liveHeap();
        for (int batch = 0; batch < 10; batch++) {
            Task.race(100, 1_000, use);
        }
        awaitNoKeys();
        // The rarest kind of use came 20,000 times, so this allows it 100 bytes each.
        eventually(() -> assertThat(liveHeap() - before).isLessThan(2_000_000));
    }

    @Test
    @Tag("wide")
    @EnabledForJreRange(min = JRE.JAVA_21)
    void tenThousandVirtualThreadsFinishOnTwoCarriersUnpinned() {
        List<String> options =
                List.of("-Djdk.virtualThreadScheduler.parallelism=2", "-Djdk.virtualThreadScheduler.maxPoolSize=2");
        try (ChildJvm child =
                ChildJvm.start(options, VirtualThreads.class, client().name(), Integer.toString(redis.port()))) {
            assertThat(child.awaitLine("served", ofMinutes(2))).isEqualTo("served 10000 and 10000");
            assertThat(child.awaitLine("pinned")).isEqualTo("pinned []");
        }
    }

    @Test
    void thousandsOfBlockedCallbacksDoNotHoldUpAFreeLock() throws Exception {
        RedisLockTemplate locks = direct();
        Semaphore gate = new Semaphore(0);
        List<CompletableFuture<Object>> blocked = names(4000).stream()
                .map(name -> locks.lock(name).executeAsync(lease -> {
                    gate.acquireUninterruptibly();
                    return completedFuture(null);
                }))
                .toList();
        try {
            long start = System.nanoTime();
            result(locks.lock("free").acquireAsync()).close();
            assertThat(since(start)).isLessThan(ofSeconds(2).plus(SLACK));
        } finally {
            gate.release(blocked.size());
        }
        result(CompletableFuture.allOf(blocked.toArray(CompletableFuture<?>[]::new)));
    }

    @Test
    void twentyThousandWaitsBehindTenThousandLocalPermitsEndOnTime() throws Exception {
        RedisLock permit = direct().semaphore(NAME, 10_000);
        List<CompletableFuture<Lease>> held = Stream.generate(permit.waitUpTo(ofMinutes(2))::acquireAsync)
                .limit(10_000)
                .toList();
        result(CompletableFuture.allOf(held.toArray(CompletableFuture<?>[]::new)));
        List<CompletableFuture<Lease>> late = Stream.generate(permit.waitUpTo(ofMillis(500))::acquireAsync)
                .limit(20_000)
                .toList();
        long start = System.nanoTime();
        late.forEach(call -> assertThat(failure(call)).isInstanceOf(LockBusyException.class));
        assertThat(since(start)).isLessThan(ofMillis(2500).plus(SLACK));
        assertThat(held).allMatch(lease -> lease.join().isHeld());
    }

    private static List<String> names(int count) {
        return IntStream.range(0, count).mapToObj(i -> NAME + i).toList();
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
