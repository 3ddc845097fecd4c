package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Candidacy;
import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.ReplicaAck;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What callers and operators are told is true. */
class TrueErrorsTest extends OwnServer {

    @Scenario
    void whileReplicationIsStalledNobodyIsToldBusy() throws Exception {
        RedisServer replica = resources.add(RedisServer.startReplicaOf(redis.port()));
        List<RedisLockTemplate> instances = Stream.generate(
                        () -> direct(settings().replicaAck(ReplicaAck.of(1))))
                .limit(3)
                .toList();
        replica.freeze();
        Task.race(9, 1, i -> {
            RedisLock lock = instances.get(i % 3).lock(NAME + i / 3);
            assertThatExceptionOfType(LockUnavailableException.class)
                    .isThrownBy(i < 3 ? lock::tryAcquire : lock.waitUpTo(ofMillis(i < 6 ? 0 : 1500))::acquire);
        });
        replica.thaw();
        awaitNoKeys();
        instances
                .get(0)
                .run(
                        NAME,
                        lease -> assertThat(instances.get(1).tryAcquire(NAME)).isEmpty());
    }

    @Scenario
    void requestIdThatLooksLikeAReaderIsStillExclusive() {
        RedisLockTemplate locks = direct();
        for (String id : List.of("4711|read|report", "4711|permits|1|host|app", UUID.randomUUID() + "|read|report")) {
            assertThat(locks.tryLock(NAME, id, PATIENCE)).isTrue();
            assertThat(locks.readLock(NAME).tryAcquire()).isEmpty();
            assertThat(locks.semaphore(NAME, 2).tryAcquire()).isEmpty();
            assertThat(locks.holder(NAME).orElseThrow().kind()).isEqualTo(LockHolder.Kind.FOREIGN);
            assertThat(locks.unlock(NAME, id)).isTrue();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void releaseThatIsGivenUpIsAWarningWithItsCause(CapturedOutput output) {
        direct().lock("stuck")
                .ttl(SHORT_TTL)
                .run(lease -> redis.command("ACL", "SETUSER", "default", "-evalsha", "-eval"));
        eventually(() -> assertThat(output.getAll()).containsPattern("WARN.*Gave up releasing lock 'stuck'.*NOPERM"));
    }

    /** A starved JVM loads its classes and connects for longer than a command timeout. */
    @Scenario
    void firstLockOutwaitsASlowStart() throws Exception {
        link.freeze();
        RedisLockTemplate locks = cold(link.port(), settings().commandTimeout(ofMillis(500)));
        List<Task<Object>> calls = Stream.of(
                        locks.lock("a"), locks.lock("b").fenced(), locks.lockAll(List.of("c", "d")))
                .map(lock -> Task.start(() -> lock.waitUpTo(PATIENCE).execute(lease -> null)))
                .toList();
        throughout(ofSeconds(2), () -> assertThat(calls).noneMatch(Future::isDone));
        link.resume();
        for (Task<Object> call : calls) {
            result(call);
        }
    }

    @Scenario
    void lossNamesTheCauseThatRedisSaw() {
        RedisLockTemplate locks = direct();
        Map<String, Runnable> causes = Map.of(
                "it was revoked", () -> locks.revoke(NAME, value()),
                "its key is gone", () -> redis.command("DEL", KEY),
                "another holder has it", () -> redis.command("SET", KEY, "theirs"));
        List<Consumer<Lease>> discoveries = List.of(Lease::close, Lease::fencingToken, lease -> lease.extend(PATIENCE));
        causes.forEach((message, cause) -> discoveries.forEach(discovery -> {
            Lease lease = locks.lock(NAME).autoRenew(false).acquire();
            cause.run();
            assertThatExceptionOfType(LockLostException.class)
                    .isThrownBy(() -> discovery.accept(lease))
                    .withMessageContaining(message);
            redis.command("DEL", KEY);
        }));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void longHoldIsWarnedOfOnceButNotALeaders(CapturedOutput output) throws Exception {
        RedisLockTemplate locks = direct(settings().ttl(SHORT_TTL).longHoldWarning(ofMillis(500)));
        try (Candidacy leader = locks.lock("office").elect(new Candidate("a", new CopyOnWriteArrayList<>()))) {
            until("it leads", leader::isLeader);
            String warning =
                    "Lock 'slow', taken by thread '" + Thread.currentThread().getName() + "', has been held";
            locks.run("slow", lease -> {
                eventually(() -> assertThat(output.getAll()).contains(warning));
                throughout(SHORT_TTL, () -> assertThat(output.getAll()).containsOnlyOnce(warning));
            });
        }
        assertThat(output.getAll()).doesNotContain("Lock 'office', taken by");
    }
}
