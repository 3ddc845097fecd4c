package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.ChildJvm;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Real processes that race, die and stall. */
class SeparateJvmsTest extends OwnServer {

    @Test
    void racyCounterLosesUpdatesOnlyWithoutTheLock() {
        List<ChildJvm> children = List.of(child(), child(), child());
        for (String order : List.of("add unlocked", "add locked")) {
            children.forEach(child -> child.send(order));
            children.forEach(child -> child.awaitLine("done"));
        }
        assertThat(Integer.parseInt((String) redis.command("GET", "unlocked"))).isLessThan(300);
        assertThat(redis.command("GET", "locked")).isEqualTo("300");
    }

    @Test
    void killedHoldersLocksReturnAfterTheirTtl() throws Exception {
        ChildJvm child = child();
        RedisLockTemplate locks = direct();
        ask(child, "hold");
        assertThat(locks.holder("exclusive").orElseThrow().pid()).hasValue(child.pid());
        Lease reader = locks.readLock("read").ttl(SHORT_TTL).acquire();
        Lease permit = locks.semaphore("permit", 2).ttl(SHORT_TTL).acquire();
        child.kill();
        long start = System.nanoTime();
        Future<Lease> writer = locks.lock("read").waitUpTo(PATIENCE).acquireAsync();
        assertThat(locks.tryAcquire("exclusive")).isEmpty();
        assertThat(locks.semaphore("permit", 2).tryAcquire()).isEmpty();

        locks.run("exclusive", Lease::ensureHeld);
        locks.semaphore("permit", 2)
                .run(second ->
                        assertThat(locks.semaphore("permit", 2).tryAcquire()).isEmpty());
        assertThat(since(start)).isLessThan(ofSeconds(2).plus(SLACK));
        assertThat(pttl("lock:job")).as("holdAtLeast outlives the process").isGreaterThan(500_000);

        assertThat(writer).isNotDone();
        reader.close();
        result(writer).close();
        permit.close();
    }

    @Test
    void holderThatStalledPastItsLeaseKnowsOnWakingAndHasTheLowerToken() {
        ChildJvm child = child();
        RedisLockTemplate locks = direct();
        long staleToken = Long.parseLong(ask(child, "hold"));
        assertThat(ask(child, "held?")).isEqualTo("true");
        child.freeze();
        locks.lockAll(List.of("exclusive", "read", "permit")).run(lease -> {
            assertThat(lease.fencingToken("exclusive")).isGreaterThan(staleToken);
            child.send("held?");
            child.thaw();
            assertThat(child.awaitLine("done")).isEqualTo("done false");
        });
    }

    private ChildJvm child() {
        return resources.add(ChildJvm.start(Instance.class, client().name(), Integer.toString(redis.port())));
    }

    private static String ask(ChildJvm child, String order) {
        child.send(order);
        return child.awaitLine("done ").substring("done ".length());
    }
}
