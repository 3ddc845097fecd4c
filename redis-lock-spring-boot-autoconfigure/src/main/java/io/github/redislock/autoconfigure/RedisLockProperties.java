package io.github.redislock.autoconfigure;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.ReplicaAck;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.Durations;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.guard.CommitGuard;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * The settings as the user wrote them. Durations stay text, because Boot would read a number with no unit as
 * milliseconds. The descriptions below become the configuration metadata.
 *
 * @param enabled Whether to create the beans of redis-lock. When false, the application fails to start if a method is
 *     annotated with RedisLocked, so that the method never runs without its lock.
 * @param keyPrefix Text that comes before each lock name in Redis. May be empty. In YAML, quote a value that ends with
 *     a colon.
 * @param ttl How long a lock's key lives in Redis without a renewal. A holder that has died blocks others for up to
 *     this long. At least 100ms. Setting it does not turn renewal off.
 * @param autoRenew Whether held locks are renewed. When false, a lease ends after one ttl.
 * @param retry How callers wait.
 * @param holdAtMost How long a holder may keep a lock before it loses it. No limit when unset.
 * @param interruptOnLoss Whether losing a lock interrupts the synchronous callback that runs under it.
 * @param commandTimeout How long Redis may take to answer. A call gets its lock or fails within its wait time plus this
 *     time.
 * @param shutdownTimeout How long shutdown waits for holders to finish.
 * @param maxTurn How long an instance may pass a lock among its own waiters before it must release the lock in Redis.
 *     With 0, every release goes to Redis.
 * @param longHoldWarning How long a lock may be held before a warning is logged. Set to 0 to turn the warning off.
 * @param handOff Whether waiters queue in Redis, so that a release passes the lock to the next one. Set to false while
 *     other code polls for the same keys.
 * @param replicaAck How many replicas must acknowledge a lock: auto, off or a number. With auto, one replica must
 *     acknowledge if the primary lists any.
 * @param observations Whether to report the wait for a lock and the time it is held as Micrometer observations. When
 *     unset, they are reported unless the application has ObservationHandler beans and all of them only record meters.
 * @param commitGuard The commit guard.
 */
@ConfigurationProperties(SettingNames.PREFIX)
record RedisLockProperties(
        @DefaultValue("true") Boolean enabled,
        @DefaultValue("lock:") String keyPrefix,
        @DefaultValue("30s") String ttl,
        @DefaultValue("true") Boolean autoRenew,
        @DefaultValue Retry retry,
        @Nullable String holdAtMost,
        @DefaultValue("false") Boolean interruptOnLoss,
        @DefaultValue("2s") String commandTimeout,
        @DefaultValue("10s") String shutdownTimeout,
        @DefaultValue("10ms") String maxTurn,
        @DefaultValue("5m") String longHoldWarning,
        @DefaultValue("true") Boolean handOff,
        @DefaultValue("auto") String replicaAck,
        @Nullable Boolean observations,
        @DefaultValue Guard commitGuard) {

    /**
     * The commit guard.
     *
     * @param enabled Whether the database refuses one of two transactions that overlap under an exclusive lock. Needs
     *     the table redis_lock_guard.
     * @param initializeSchema When to create the guard's table.
     * @param cleanupInterval How often to delete the rows of lock names that are no longer used. A guarded transaction
     *     must be shorter than this.
     * @param transactionManagers Bean names of the transaction managers to guard. When unset, all are guarded.
     */
    record Guard(
            @DefaultValue("false") Boolean enabled,
            @DefaultValue("embedded") InitializeSchema initializeSchema,
            @DefaultValue("6h") String cleanupInterval,
            @Nullable List<String> transactionManagers) {

        /** Null while the guard is off. */
        @Nullable
        CommitGuard create() {
            if (!enabled) {
                return null;
            }
            String setting = SettingNames.PREFIX + ".commit-guard.";
            try {
                Assert.isTrue(
                        ClassUtils.isPresent(
                                "org.springframework.jdbc.core.JdbcTemplate",
                                getClass().getClassLoader()),
                        setting + "enabled is true, but the application has no JDBC or JPA. R2DBC is not supported");
                String interval = setting + "cleanup-interval";
                return new CommitGuard(
                        Checks.ttl(
                                interval,
                                Durations.parse(
                                        interval, StringUtils.hasText(cleanupInterval) ? cleanupInterval : "6h")),
                        Objects.requireNonNullElse(transactionManagers, List.of()),
                        initializeSchema == InitializeSchema.NEVER
                                ? (database, script) -> {}
                                : new GuardSchema(initializeSchema));
            } catch (IllegalArgumentException e) {
                throw new InvalidSettingException(e.getMessage(), e);
            }
        }
    }

    enum InitializeSchema {
        EMBEDDED,
        ALWAYS,
        NEVER
    }

    /**
     * How callers wait.
     *
     * @param timeout How long to wait for a lock, from 0 to forever. When neither this nor max-attempts is set, a call
     *     waits 10s.
     * @param interval Pause between attempts. A release wakes the next waiter sooner.
     * @param maxAttempts How many times to try. With 5 attempts and a 100ms interval, a call waits up to 400ms. If a
     *     timeout is also set, the shorter wait applies.
     */
    record Retry(
            @Nullable String timeout,
            @DefaultValue("100ms") String interval,
            @Nullable Integer maxAttempts) {}

    RedisLockSettings.Builder toBuilder() {
        RedisLockSettings.Builder settings = RedisLockSettings.builder()
                .keyPrefix(intendedPrefix())
                .autoRenew(autoRenew)
                .interruptOnLoss(interruptOnLoss)
                .handOff(handOff)
                .replicaAck(parsedReplicaAck());
        duration("ttl", ttl, settings::ttl);
        duration("retry.timeout", retry.timeout(), settings::retryTimeout);
        duration("retry.interval", retry.interval(), settings::retryInterval);
        duration("hold-at-most", holdAtMost, settings::holdAtMost);
        duration("command-timeout", commandTimeout, settings::commandTimeout);
        duration("shutdown-timeout", shutdownTimeout, settings::shutdownTimeout);
        duration("max-turn", maxTurn, settings::maxTurn);
        duration("long-hold-warning", longHoldWarning, settings::longHoldWarning);
        if (retry.maxAttempts() != null) {
            settings.maxAttempts(retry.maxAttempts());
        }
        return settings;
    }

    /** Refuses a prefix that is probably a mistake, as instances with different prefixes do not exclude each other. */
    private String intendedPrefix() {
        String refusal = "redis-lock.key-prefix is " + Text.quote(keyPrefix);
        if (!keyPrefix.equals(keyPrefix.strip())) {
            throw new IllegalArgumentException(refusal + ", which begins or ends with white space. Remove it");
        }
        if (keyPrefix.startsWith("\"") || keyPrefix.startsWith("'")) {
            throw new IllegalArgumentException(
                    refusal + ", quotes included. Remove them: only YAML takes quotes off a value");
        }
        if (keyPrefix.contains("${")) {
            throw new IllegalArgumentException(
                    refusal + ", which has a placeholder with no value. Set that property, or give it a default");
        }
        return keyPrefix;
    }

    private ReplicaAck parsedReplicaAck() {
        String value = replicaAck.strip().toLowerCase(Locale.ROOT);
        if (value.matches("\\d{1,9}")) {
            return ReplicaAck.of(Integer.parseInt(value));
        }
        return switch (value) {
            case "auto", "" -> ReplicaAck.AUTO;
            // YAML reads a bare off as false.
            case "off", "false" -> ReplicaAck.OFF;
            default ->
                throw new IllegalArgumentException(
                        "redis-lock.replica-ack must be auto, off or a count of replicas, but is "
                                + Text.quote(replicaAck));
        };
    }

    /** An empty value leaves the default, as it does elsewhere in Boot. */
    private static void duration(String name, @Nullable String text, Consumer<Duration> setter) {
        if (StringUtils.hasText(text)) {
            setter.accept(Durations.parse(SettingNames.PREFIX + "." + name, text));
        }
    }
}
