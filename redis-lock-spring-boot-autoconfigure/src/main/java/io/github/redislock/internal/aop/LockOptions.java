package io.github.redislock.internal.aop;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLocked;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.Durations;
import io.github.redislock.internal.store.Mode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.ObjectUtils;

/** The options that an annotation sets, read and checked once. */
final class LockOptions {
    private final List<UnaryOperator<RedisLock>> steps = new ArrayList<>();
    private final PropertyResolver properties;
    private final Optional<String> keyPrefix;
    private final Optional<String> group;

    LockOptions(RedisLocked locked, PropertyResolver properties) {
        this.properties = properties;
        Optional<Duration> wait = duration("waitUpTo", locked.waitUpTo(), Checks::waitTime);
        Optional<Duration> atMost = duration("holdAtMost", locked.holdAtMost(), Checks::positive);
        Optional<Duration> atLeast = duration("holdAtLeast", locked.holdAtLeast(), Checks::positive);
        if (atLeast.isPresent() && atMost.isPresent() && atLeast.get().compareTo(atMost.get()) > 0) {
            throw new IllegalArgumentException("holdAtLeast is longer than holdAtMost");
        }
        if (locked.maxAttempts() != RedisLocked.UNSET) {
            add(Optional.of(Checks.atLeastOne("maxAttempts", locked.maxAttempts())), RedisLock::maxAttempts);
        } else if ((locked.skipWhenBusy() || locked.oncePerTick()) && wait.isEmpty()) {
            wait = Optional.of(Duration.ZERO);
        }
        add(wait, RedisLock::waitUpTo);
        add(atMost, RedisLock::holdAtMost);
        add(atLeast, RedisLock::holdAtLeast);
        add(duration("ttl", locked.ttl(), Checks::ttl), RedisLock::ttl);
        add(duration("retryInterval", locked.retryInterval(), Checks::positive), RedisLock::retryInterval);
        // Without renewal, a run that outlasts the ttl would overlap with the next.
        add(
                flag("autoRenew", locked.autoRenew())
                        .or(() -> locked.oncePerTick() ? Optional.of(true) : Optional.empty()),
                RedisLock::autoRenew);
        add(flag("holdUntilCommit", locked.holdUntilCommit()), RedisLock::holdUntilCommit);
        add(flag("interruptOnLoss", locked.interruptOnLoss()), RedisLock::interruptOnLoss);
        keyPrefix = single("keyPrefix", locked.keyPrefix())
                .map(prefix -> Checks.keyPart("keyPrefix", properties.resolveRequiredPlaceholders(prefix)));
        add(keyPrefix, RedisLock::keyPrefix);
        group = Optional.of(properties.resolveRequiredPlaceholders(locked.name()))
                .filter(name -> !name.isBlank());
        add(group, RedisLock::group);
        if (locked.weight() != RedisLocked.UNSET) {
            add(Optional.of(weight(locked)), RedisLock::weight);
        }
        if (locked.unmapped() || locked.oncePerTick()) {
            steps.add(RedisLock::unmapped);
        }
        if (locked.currentReads()) {
            steps.add(lock -> lock.currentReads(true));
        }
        if (locked.fenced()) {
            steps.add(RedisLock::fenced);
        }
    }

    RedisLock applyTo(RedisLock lock) {
        RedisLock configured = lock;
        for (UnaryOperator<RedisLock> step : steps) {
            configured = step.apply(configured);
        }
        return configured;
    }

    /** The lock that marks a tick as taken. It never waits, and the settings must not end it before the run does. */
    RedisLock applyToTick(RedisLock lock, Ticks.Tick tick) {
        RedisLock prefixed = keyPrefix.map(lock::keyPrefix).orElse(lock);
        return group.map(name -> prefixed.group(name + ":tick"))
                .orElse(prefixed)
                .unmapped()
                .currentReads(true)
                .holdAtLeast(tick.memory())
                .autoRenew(true)
                .holdAtMost(Checks.TEN_YEARS);
    }

    private <T> void add(Optional<T> option, BiFunction<RedisLock, T, RedisLock> setter) {
        option.ifPresent(value -> steps.add(lock -> setter.apply(lock, value)));
    }

    private Optional<Duration> duration(String attribute, String text, BiFunction<String, Duration, Duration> range) {
        return Optional.of(properties.resolveRequiredPlaceholders(text))
                .filter(resolved -> !resolved.isEmpty())
                .map(resolved -> range.apply(attribute, Durations.parse(attribute, resolved)));
    }

    private static int weight(RedisLocked locked) {
        if (locked.permits() == RedisLocked.UNSET) {
            throw new IllegalArgumentException("weight needs permits");
        }
        return new Mode(locked.permits()).withWeight(locked.weight()).weight();
    }

    private static Optional<Boolean> flag(String attribute, boolean[] values) {
        return single(attribute, ObjectUtils.toObjectArray(values)).map(Boolean.class::cast);
    }

    private static <T> Optional<T> single(String attribute, T[] values) {
        if (values.length > 1) {
            throw new IllegalArgumentException(attribute + " takes one value, but has " + values.length);
        }
        return values.length == 0 ? Optional.empty() : Optional.of(values[0]);
    }
}
