package io.github.redislock.internal.front;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The options that were set on one lock. It is changed only while it is being copied. */
final class Options {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);

    Duration ttl;
    boolean autoRenew;

    @Nullable
    Duration timeout;

    Duration retryInterval;

    @Nullable
    Integer maxAttempts;

    @Nullable
    Duration holdAtMost;

    Duration holdAtLeast = Duration.ZERO;

    @Nullable
    Boolean holdUntilCommit;

    boolean interruptOnLoss;
    boolean fenced;
    boolean currentReads;
    String group = LockObserver.NO_GROUP;

    /** Open leases of the same owner, which the async forms re-enter. */
    List<ScopedLease> ownLeases = List.of();

    private final RedisLockSettings settings;

    Options(RedisLockSettings settings) {
        this.settings = settings;

        ttl = settings.ttl();
        autoRenew = settings.autoRenew();
        retryInterval = settings.retryInterval();

        interruptOnLoss = settings.interruptOnLoss();
    }

    Options with(Consumer<Options> change) {
        Options copy = new Options(settings);

        copy.ttl = ttl;
        copy.autoRenew = autoRenew;
        copy.timeout = timeout;
        copy.retryInterval = retryInterval;
        copy.maxAttempts = maxAttempts;
        copy.holdAtMost = holdAtMost;
        copy.holdAtLeast = holdAtLeast;
        copy.holdUntilCommit = holdUntilCommit;
        copy.interruptOnLoss = interruptOnLoss;
        copy.fenced = fenced;
        copy.currentReads = currentReads;
        copy.group = group;
        copy.ownLeases = ownLeases;
        change.accept(copy);
        return copy;
    }

    Terms terms(Mode mode) {
        Duration limit = holdAtMost != null ? holdAtMost : settings.holdAtMost().orElse(null);
        long atMost = limit == null ? Clock.FOREVER : Clock.nanos(limit);
        return new Terms(
                mode,
                Clock.nanos(ttl),
                autoRenew,
                Clock.nanos(holdAtLeast),
                atMost,
                Clock.nanos(retryInterval),
                fenced);
    }

    boolean holdsUntilCommit(Mode mode) {
        return Objects.requireNonNullElse(holdUntilCommit, !mode.isSemaphore());
    }

    /**
     * How long to wait. Limits that were set on the lock replace those of the settings. If there is both a timeout and
     * a number of attempts, the shorter wait applies.
     */
    long waitTime(boolean onlyIfSet) {
        if (timeout != null || maxAttempts != null) {
            return shorter(timeout, maxAttempts);
        }
        if (onlyIfSet || !holdAtLeast.isZero()) {
            return 0;
        }
        Integer attempts = settings.maxAttempts().orElse(null);
        return shorter(settings.retryTimeout().orElse(attempts == null ? DEFAULT_WAIT : null), attempts);
    }

    private long shorter(@Nullable Duration time, @Nullable Integer attempts) {
        long byTime = time == null ? Clock.FOREVER : Clock.nanos(time);
        return attempts == null ? byTime : Math.min(byTime, Clock.nanos(retryInterval.multipliedBy(attempts - 1L)));
    }
}
