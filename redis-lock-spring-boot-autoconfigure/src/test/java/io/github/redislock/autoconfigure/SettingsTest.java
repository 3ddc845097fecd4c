package io.github.redislock.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.ReplicaAck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class SettingsTest {
    private static final ApplicationContextRunner RUNNER =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(RedisLockAutoConfiguration.class));

    private static final RedisLockSettings ALL_CHANGED = RedisLockSettings.builder()
            .keyPrefix("shop:")
            .ttl(ofMinutes(3))
            .autoRenew(false)
            .retryTimeout(ofSeconds(30))
            .retryInterval(ofMillis(50))
            .maxAttempts(7)
            .holdAtMost(Duration.ofHours(1))
            .interruptOnLoss(true)
            .commandTimeout(ofMillis(500))
            .shutdownTimeout(ofSeconds(20))
            .maxTurn(Duration.ZERO)
            .handOff(false)
            .replicaAck(ReplicaAck.OFF)
            .applicationName("shop")
            .build();

    private static final String YAML = """
            spring.application.name: shop
            redis-lock:
              key-prefix: "${spring.application.name}:"
              ttl: 3M
              auto-renew: no
              retry:
                timeout: PT30S
                interval: 50ms
                max-attempts: 7
              hold-at-most: 1h
              interrupt-on-loss: true
              command-timeout: 500ms
              shutdown-timeout: 20s
              max-turn: 0
              hand-off: off
              replica-ack: off
            """;

    private static final String PROPERTIES = """
            spring.application.name=shop
            redisLock.keyPrefix=shop:
            redis-lock.ttl = 3m\s
            redis-lock.autoRenew=FALSE
            redis-lock.retry.timeout=30s
            redis-lock.retry.interval=50MS
            redis-lock.retry.max_attempts=7\s
            redis-lock.holdAtMost=1h
            redis-lock.interrupt-on-loss=true\s
            redis-lock.command-timeout=pt0.5s
            redis-lock.shutdown-timeout=20s
            redis-lock.max-turn=0
            redis-lock.hand-off=false
            redis-lock.replica-ack=OFF
            """;

    @Test
    void theDefaultsAreThoseOfTheLibrary() {
        assertSettings(RUNNER, RedisLockSettings.defaults());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void readsEverySettingFromAFile(String lineEnd) {
        assertSettings(yaml(YAML.replace("\n", lineEnd)), ALL_CHANGED);
        assertSettings(
                with(load(new PropertiesPropertySourceLoader(), PROPERTIES.replace("\n", lineEnd))), ALL_CHANGED);
    }

    @Test
    void readsEnvironmentVariablesInBothSpellings() {
        RedisLockSettings expected = RedisLockSettings.builder()
                .keyPrefix("")
                .maxAttempts(3)
                .replicaAck(ReplicaAck.of(2))
                .build();

        assertSettings(
                variables(Map.of(
                        "REDIS_LOCK_KEY_PREFIX",
                        "",
                        "REDIS_LOCK_RETRY_MAX_ATTEMPTS",
                        "3",
                        "REDIS_LOCK_REPLICA_ACK",
                        "2")),
                expected);
        assertSettings(
                variables(Map.of(
                        "REDISLOCK_KEYPREFIX", "", "REDISLOCK_RETRY_MAXATTEMPTS", "3", "REDISLOCK_REPLICAACK", "2")),
                expected);
    }

    @Test
    void anEmptyPrefixIsEmptyAndAnyOtherEmptyValueIsUnset() {
        assertSettings(
                yaml(
                        "redis-lock:\n  key-prefix:\n  ttl:\n  hold-at-most:\n  replica-ack:\n  retry:\n    max-attempts:\n"),
                RedisLockSettings.builder().keyPrefix("").build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis-lock:\n", "redis-lock:\n  retry:\n    # timeout: 5s\n"})
    void anEmptySectionSetsNothing(String text) {
        assertSettings(yaml(text), RedisLockSettings.defaults());
    }

    @Test
    void theWaitMayBeForever() {
        assertSettings(
                yaml("redis-lock.retry.timeout: forever"),
                RedisLockSettings.builder()
                        .retryTimeout(ChronoUnit.FOREVER.getDuration())
                        .build());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ttl                | 30          | Write 30s for seconds or 30ms for milliseconds
            ttl                | 0           | between 100ms and ten years
            ttl                | 99ms        | between 100ms and ten years
            ttl                | forever     | between 100ms and ten years
            ttl                | half a day  | such as 30s
            retry.timeout      | -1s         | 0 or more
            retry.timeout      | 5000        | no unit
            retry.interval     | 0           | between 1ms
            retry.max-attempts | 0           | at least 1
            hold-at-most       | 1.5h        | a whole number
            command-timeout    | 0s          | between 1ms
            shutdown-timeout   | -5s         | between 0
            long-hold-warning  | -1m         | between 0
            max-turn           | 10          | no unit
            replica-ack        | on          | auto, off or a count
            replica-ack        | -1          | auto, off or a count
            replica-ack        | 99999999999 | auto, off or a count
            key-prefix         | "'lock:'"   | Remove them
            key-prefix         | "lock: "    | white space
            key-prefix         | "${app}:"   | placeholder
            """)
    void aBadValueIsRefusedWithItsNameAndTheFix(String name, String value, String fix) {
        assertRefused(
                yaml("redis-lock." + name + ": " + value),
                description -> assertThat(description)
                        .startsWith("redis-lock." + name + " ")
                        .contains(fix));
    }

    @ParameterizedTest
    @ValueSource(strings = {"enabled", "auto-renew", "retry.max-attempts", "retry", "observations"})
    void aValueOfTheWrongTypeIsRefusedByName(String name) {
        yaml("redis-lock." + name + ": ture")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("'redis-lock." + name + "'"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tll           | Did you mean redis-lock.ttl?
            retry-timeout | Did you mean redis-lock.retry.timeout?
            retry.timout  | Did you mean redis-lock.retry.timeout?
            enable        | Did you mean redis-lock.enabled?
            lease-time    | key-prefix, ttl
            ttl.seconds   | key-prefix, ttl
            """)
    void anUnknownKeyIsRefusedWhereverItIsSet(String name, String fix) {
        String key = "redis-lock." + name;
        for (ApplicationContextRunner runner : List.of(
                yaml(key + ": 5s"),
                RUNNER.withSystemProperties(key + "=5s"),
                with(new SimpleCommandLinePropertySource("--" + key + "=5s")))) {
            assertRefused(runner, description -> assertThat(description).contains(key, fix));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS_LOCK_KEYPREFIX, REDIS_LOCK_KEY_PREFIX",
        "REDISLOCK_KEY_PREFIX, REDIS_LOCK_KEY_PREFIX",
        "REDIS_LOCK_TTTL, REDIS_LOCK_TTL",
        "REDISLOCK_RETRY_TIMOUT, REDIS_LOCK_RETRY_TIMEOUT"
    })
    void aVariableThatNearlyNamesASettingIsRefused(String variable, String meant) {
        assertRefused(
                variables(Map.of(variable, "5s")),
                description -> assertThat(description).contains(variable, "Did you mean " + meant));
    }

    @Test
    void otherVariablesWithOurPrefixAreLeftAlone() {
        assertSettings(
                variables(Map.of(
                        "REDIS_LOCK_PORT", "tcp://127.0.0.1:6379",
                        "REDIS_LOCK_PORT_6379_TCP_ADDR", "127.0.0.1",
                        "REDIS_LOCK_SERVICE_HOST", "127.0.0.1",
                        "REDISLOCK_SERVICE_PORT", "6379",
                        "REDIS_LOCK_URL", "redis://127.0.0.1",
                        "REDIS_LOCK_TLS", "false",
                        "REDIS_LOCK", "1")),
                RedisLockSettings.defaults());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "", " # ours\n"})
    void anUnquotedPrefixInYamlIsExplained(String rest) {
        Throwable failure = catchThrowable(() -> yaml("redis-lock:\n  key-prefix: lock:" + rest));

        assertThat(new SettingsFailureAnalyzer().analyze(failure).getAction()).contains("key-prefix: \"lock:\"");
    }

    @Test
    void otherYamlErrorsAreLeftToBoot() {
        Throwable failure = catchThrowable(() -> yaml("shop:\n  label: price:\n"));

        assertThat(failure).hasMessageContaining("mapping values");
        assertThat(new SettingsFailureAnalyzer().analyze(failure)).isNull();
    }

    private static void assertSettings(ApplicationContextRunner runner, RedisLockSettings expected) {
        runner.run(context -> assertThat(context.getBean(RedisLockSettings.class))
                .usingRecursiveComparison()
                .isEqualTo(expected));
    }

    private static void assertRefused(ApplicationContextRunner runner, Consumer<String> description) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            description.accept(new SettingsFailureAnalyzer()
                    .analyze(context.getStartupFailure())
                    .getDescription());
        });
    }

    private static ApplicationContextRunner yaml(String text) {
        return with(load(new YamlPropertySourceLoader(), text));
    }

    private static ApplicationContextRunner variables(Map<String, Object> variables) {
        return with(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
    }

    private static ApplicationContextRunner with(PropertySource<?> source) {
        return RUNNER.withInitializer(
                context -> context.getEnvironment().getPropertySources().addFirst(source));
    }

    private static PropertySource<?> load(PropertySourceLoader loader, String text) {
        try {
            return loader.load("file", new ByteArrayResource(text.getBytes(UTF_8)))
                    .get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
