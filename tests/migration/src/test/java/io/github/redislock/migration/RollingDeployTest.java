package io.github.redislock.migration;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** One program, compiled against the last release, runs on that release and on today's code, on one Redis. */
@Tag("wide")
@Timeout(300)
class RollingDeployTest {

    @AutoClose
    private static RedisServer redis;

    @AutoClose
    private static ChildJvm released;

    @AutoClose
    private static ChildJvm today;

    @BeforeAll
    static void deploy() throws Exception {
        Release release = new Release();
        redis = RedisServer.start();
        released = release.startOnReleasedLibrary(redis);
        today = release.startOnTodaysLibrary(redis);
        assertThat(released.awaitLine("done ")).contains("/release-");
        assertThat(today.awaitLine("done ")).doesNotContain("/release-");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exclusive",
                "annotation",
                "async",
                "fenced",
                "lockAll",
                "readWrite",
                "semaphore",
                "javaLock",
                "barePair",
                "election"
            })
    void theLockPassesBothWaysAndNeverHasAHolderTooMany(String kind) {
        List<ChildJvm> both = List.of(released, today);

        both.forEach(instance -> instance.send("race " + kind));

        assertThat(both.stream().map(instance -> instance.awaitLine("done ")).toList())
                .containsOnly("done true");
        assertThat(Long.valueOf((String) redis.command("GET", kind + ":hand-offs")))
                .isGreaterThanOrEqualTo(20);
        assertThat((List<?>) redis.command("LRANGE", "violations", "0", "-1")).isEmpty();
    }

    @Test
    void aMinimumHoldKeepsTheOtherReleaseOut() {
        assertThat(List.of(ask(released, "rest a"), ask(today, "rest a"))).containsExactly(true, false);
        assertThat(List.of(ask(today, "rest b"), ask(released, "rest b"))).containsExactly(true, false);
    }

    @Test
    void theReleaseCountsAWeightAsThatManyPermits() {
        LettuceConnectionFactory factory = new LettuceConnectionFactory(RedisServer.HOST, redis.port());
        factory.start();
        try (RedisLockTemplate locks = new RedisLockTemplate(factory)) {
            RedisLock twoOfThree = locks.semaphore("pool", 3).weight(2);

            twoOfThree.run(lease -> assertThat(List.of(ask(released, "permit pool"), ask(released, "permit pool")))
                    .containsExactly(true, false));

            assertThat(ask(released, "permit pool")).isTrue();
            assertThat(twoOfThree.tryAcquire()).isEmpty();
            var waiting = twoOfThree.waitUpTo(ofMinutes(1)).acquireAsync();
            ask(released, "free");
            waiting.thenAccept(lease -> {
                        assertThat(ask(released, "permit pool")).isFalse();
                        lease.close();
                    })
                    .join();
        } finally {
            factory.destroy();
        }
    }

    private static boolean ask(ChildJvm instance, String order) {
        instance.send(order);
        String answer = instance.awaitLine("done ");
        assertThat(answer).isIn("done true", "done false");
        return answer.equals("done true");
    }
}
