package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Task;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops each call in mid-air, and looks at the stack of the thread that makes it. */
class RequiredShapeTest extends Deployment {

    private static final String SET_IF_ABSENT = "DefaultValueOperations.setIfAbsent";
    private static final String SCRIPT = "DefaultScriptExecutor.execute";

    private final RedisServer redis = managed(RedisServer.start());
    private final Proxy network = managed(Proxy.to(redis.port()));

    @ParameterizedTest
    @EnumSource
    void tryLockAndUnlockAreTemplateCallsOnTheClientsOwnConnection(Client client) throws Exception {
        RedisLockTemplate locks = patient(client);
        locks.unlock("name", "loads the script");

        assertThat(whileIn(SET_IF_ABSENT, () -> locks.tryLock("name", "id", ofMinutes(1))))
                .isTrue();
        assertThat(redis.command("GET", "lock:name")).isEqualTo("id");
        assertThat(whileIn(SCRIPT, () -> locks.unlock("name", "id"))).isTrue();
        assertThat(redis.command("GET", "lock:name")).isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"LETTUCE", "WRAPPED_LETTUCE"})
    void soAreABlockingAcquireAndAReleaseThatGoesAlone(Client client) throws Exception {
        RedisLockTemplate locks = patient(client);

        Lease lease = whileIn(SET_IF_ABSENT, () -> locks.acquire("name"));
        whileIn(SCRIPT, () -> {
            lease.close();
            return true;
        });

        assertThat(redis.command("GET", "lock:name")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptDoesNotLeaveTheirOutcomeUnknown(Client client) throws Exception {
        RedisLockTemplate locks = patient(client);
        locks.unlock("name", "loads the script");

        assertTrueInSpiteOfAnInterrupt(() -> locks.tryLock("name", "id", ofMinutes(1)), "id");
        assertTrueInSpiteOfAnInterrupt(() -> locks.unlock("name", "id"), null);
    }

    private void assertTrueInSpiteOfAnInterrupt(Callable<Boolean> call, String valueAfterwards) throws Exception {
        network.holdReplies();
        Task<List<Boolean>> task = Task.start(() -> List.of(call.call(), Thread.interrupted()));
        until("Redis has run it", () -> Objects.equals(redis.command("GET", "lock:name"), valueAfterwards));
        task.interrupt();
        throughout(ofMillis(100), () -> assertThat(task).isNotDone());
        network.resume();
        assertThat(result(task)).as("its answer, and the interrupt flag").containsExactly(true, true);
    }

    private RedisLockTemplate patient(Client client) {
        return connected(
                managed(client.to(network.port())), RedisLockSettings.builder().commandTimeout(ofMinutes(1)));
    }

    private <T> T whileIn(String templateMethod, Callable<T> call) throws Exception {
        network.holdReplies();
        Task<T> task = Task.start(call);
        try {
            until(
                    "a thread is in " + templateMethod,
                    () -> Thread.getAllStackTraces().values().stream()
                            .map(Arrays::toString)
                            .anyMatch(
                                    stack -> stack.contains(templateMethod)
                                            && stack.matches(
                                                    "(?s).*(io\\.lettuce|redis\\.clients|org\\.redisson)\\..*RedisTemplate.*")));
        } finally {
            network.resume();
        }
        return result(task);
    }
}
