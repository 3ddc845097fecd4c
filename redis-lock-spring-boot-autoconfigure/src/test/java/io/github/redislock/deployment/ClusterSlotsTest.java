package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Task;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("wide")
@ParameterizedClass
@EnumSource(names = {"LETTUCE", "JEDIS", "REDISSON", "WRAPPED_LETTUCE"})
class ClusterSlotsTest extends Deployment {
    @AutoClose
    private static RedisCluster cluster;

    @Parameter
    Client client;

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
    }

    @Test
    void allKeysOfALockShareASlotWhateverItsBraces() throws Exception {
        RedisLockTemplate a = connected(managed(client.to(cluster)));
        RedisLockTemplate b = connected(managed(client.to(cluster)));
        List<String> names = List.of("plain", "{tag}x", "x{}", "{}{tag}", "{", "}", "}{", "a{b", "{{x}}", "订单 {7}");
        for (String name : names) {
            try (Lease lease = handOver(a, b, name)) {
                assertThat(lease.fencingToken()).isPositive();
                assertThat(cluster.primaryOf("lock:" + name).command("GET", "lock:" + name))
                        .isNotNull();
            }
            a.readLock(name).run(lease -> assertThat(b.tryAcquire(name)).isEmpty());
        }
        assertThat(names.stream().map(name -> cluster.primaryOf("lock:" + name)).distinct())
                .hasSize(3);
    }

    @Test
    void holdsAreRenewedAndFencedWhileTheirSlotIsStuckHalfMoved() throws Exception {
        RedisLockTemplate locks = connected(managed(client.to(cluster)));
        Lease exclusive = locks.lock("{stuck}exclusive").ttl(ofMillis(1500)).acquire();
        Lease read = locks.readLock("{stuck}read").ttl(ofMillis(1500)).acquire();
        RedisLock permits = locks.semaphore("{stuck}permits", 2).ttl(ofMillis(1500));
        List<Lease> leases = List.of(exclusive, read, permits.acquire(), permits.acquire());
        int slot = cluster.slotOf("{stuck}");
        RedisServer to = nextPrimary(slot);
        cluster.beginMove(slot, to);
        try {
            // There are four keys, so the semaphore's two are apart at one of these stops at least.
            for (int moved = 0; moved < 3; moved++) {
                assertThat(cluster.moveKey(slot, to)).isTrue();
                throughout(ofMillis(1700), () -> assertThat(leases).allMatch(Lease::isHeld));
            }
            assertThat(exclusive.fencingToken()).isPositive();
            for (int round = 0; round < 2; round++) {
                locks.semaphore("{stuck}free", 1).waitUpTo(Duration.ZERO).run(Lease::ensureHeld);
            }
            assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(locks.readLock("{stuck}read")::tryAcquire);
        } finally {
            cluster.finishMove(slot, to);
        }
        leases.forEach(Lease::close);
    }

    @Test
    void reshardingUnderLoadLosesNoLock() throws Exception {
        List<RedisLockTemplate> instances =
                List.of(connected(managed(client.to(cluster))), connected(managed(client.to(cluster))));
        int slot = cluster.slotOf("lock:{moving}");
        Lease held = instances.get(0).lock("{moving}held").ttl(ofSeconds(3)).acquire();
        Lease read = instances.get(0).readLock("{moving}read").ttl(ofSeconds(3)).acquire();
        AtomicBoolean moving = new AtomicBoolean(true);
        AtomicInteger holders = new AtomicInteger();
        AtomicInteger cycles = new AtomicInteger();
        List<Task<Object>> load = IntStream.range(0, 4)
                .mapToObj(i -> Task.start(() -> {
                    while (moving.get()) {
                        instances.get(i % 2).lock("{moving}contended").fenced().run(lease -> {
                            assertThat(holders.incrementAndGet()).isOne();
                            Thread.sleep(2);
                            holders.decrementAndGet();
                            cycles.incrementAndGet();
                        });
                    }
                    return null;
                }))
                .toList();
        try {
            for (int move = 0; move < 6; move++) {
                RedisServer to = nextPrimary(slot);
                cluster.beginMove(slot, to);
                // Slowly, so that calls meet the slot with some keys on either side.
                for (int key = 0; key < 8 && cluster.moveKey(slot, to); key++) {
                    Thread.sleep(60);
                }
                cluster.finishMove(slot, to);
                int before = cycles.get();
                until(
                        "locking goes on",
                        () -> cycles.get() > before + 30 || load.stream().anyMatch(Task::isDone));
            }
        } finally {
            moving.set(false);
        }
        for (Task<Object> task : load) {
            result(task);
        }
        assertThat(instances.get(1).tryAcquire("{moving}held")).isEmpty();
        assertThat(instances.get(1).tryAcquire("{moving}read")).isEmpty();
        held.close();
        read.close();
        until(
                "no key is left",
                () -> cluster.primaries().stream()
                        .allMatch(node -> node.command("DBSIZE").equals(0L)));
    }

    private static RedisServer nextPrimary(int slot) {
        List<RedisServer> primaries = cluster.primaries();
        return primaries.get((primaries.indexOf(cluster.primaryOf(slot)) + 1) % primaries.size());
    }
}
