package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Candidacy;
import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.RacyCounter;
import io.github.redislock.contract.Task;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What shows only in the JVM's threads and log, and so is tested with nothing beside it. */
@ExtendWith(OutputCaptureExtension.class)
class WholeJvmTest extends OwnServer {

    @Test
    void noThreadOrConnectionOutlivesTheTemplate() throws Exception {
        var factory = factory(redis.port());
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (RedisLockTemplate locks = new RedisLockTemplate(factory)) {
            redis.command("SET", KEY, "by hand", "PX", "200");
            result(locks.lock(NAME).executeAsync(lease -> completedFuture(lease.fencingToken())));
            Candidacy candidacy = locks.lock(NAME).elect(new Candidate("a", new ArrayList<>()));
            until("it leads", candidacy::isLeader);
        }
        // Netty's global executor and the JDK's reaper idle on for a second and a minute.
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .extracting(Thread::getName)
                .allMatch(name -> name.matches("process reaper.*|ForkJoinPool.*|junit.*")));
        eventually(() -> assertThat(redis.info("connected_clients")).isEqualTo("1"));
    }

    @Test
    void leaseThatNobodyCanReachStopsRenewingAndIsLogged(CapturedOutput log) {
        RedisLockTemplate locks = direct();
        locks.lock("forgotten").ttl(SHORT_TTL).acquire();
        assertThat(keyCount()).isEqualTo(1);
        System.gc();
        awaitNoKeys();
        assertThat(warnings(log))
                .filteredOn(line -> line.contains("close()"))
                .singleElement()
                .asString()
                .contains("forgotten");
        locks.run("forgotten", Lease::ensureHeld);
    }

    @Test
    void asyncWorkKeepsItsLockThoughNobodyKeepsTheLeaseOrTheFuture() throws Exception {
        RedisLockTemplate locks = direct();
        CompletableFuture<Object> work = new CompletableFuture<>();
        Reference<?> outcome =
                new WeakReference<>(locks.lock(NAME).ttl(SHORT_TTL).executeAsync(lease -> work));
        Reference<?> candidacy =
                new WeakReference<>(locks.lock("leader").ttl(SHORT_TTL).elect(new Candidate("a", new ArrayList<>())));
        until("both hold", () -> keyCount() == 2);
        Object leader = redis.command("GET", "lock:leader");
        System.gc();
        throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(value()).isNotNull());
        assertThat(redis.command("GET", "lock:leader")).isEqualTo(leader);
        work.complete(List.of(outcome, candidacy));
    }

    @Test
    void withoutSubscribeWaitersPollAndOneWarningSaysSo(CapturedOutput log) throws Exception {
        redis.restart(without("SUBSCRIBE"));
        RedisLockTemplate locks = direct(settings().maxTurn(Duration.ZERO));
        for (int i = 0; i < 3; i++) {
            redis.command("SET", KEY, "by hand", "PX", "200");
            locks.run(NAME, Lease::ensureHeld);
        }
        eventually(() -> assertThat(warnings(log)).singleElement().asString().contains("pub/sub"));
        assertContendedLockingWorks();
    }

    @Test
    void withoutPublishWaitersPoll() throws Exception {
        redis.restart(without("PUBLISH"));
        assertContendedLockingWorks();
    }

    @Test
    void lockingNeedsNoAdministrativeCommand() throws Exception {
        redis.restart(without("WAIT", "INFO", "CONFIG", "UNLINK", "SCRIPT", "CLIENT"));
        assertContendedLockingWorks();
    }

    @Test
    void withoutScriptsAcquireFailsClearlyAndTakesNothing() {
        redis.restart(without("EVAL", "EVALSHA"));
        RedisLockTemplate locks = cold(redis.port(), settings());
        long start = System.nanoTime();
        assertThatExceptionOfType(LockUnavailableException.class)
                .isThrownBy(locks.lock(NAME).waitUpTo(ofMinutes(1))::acquire)
                .withMessageMatching("(?is).*(script|eval).*");
        assertThat(since(start)).isLessThan(PATIENCE);
        assertThat(keyCount()).isZero();
    }

    private void assertContendedLockingWorks() throws Exception {
        List<RedisLockTemplate> instances = List.of(direct(), direct());
        RacyCounter counter = new RacyCounter();
        Task.race(2, 4, thread -> instances.get(thread).lock(NAME).fenced().run(lease -> counter.add()));
        assertThat(counter.value()).isEqualTo(8);
        awaitNoKeys();
    }

    private static String[] without(String... commands) {
        return Stream.of(commands)
                .flatMap(command -> Stream.of("--rename-command", command, ""))
                .toArray(String[]::new);
    }

    private static List<String> warnings(CapturedOutput log) {
        return log.getAll()
                .lines()
                .filter(line -> line.contains("WARN") && line.contains("redislock"))
                .toList();
    }
}
