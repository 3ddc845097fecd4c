package io.github.redislock.internal.aop;

import io.github.redislock.RedisLocked;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What happens when a method's lock is busy, when the method fails, and when it succeeds.
 *
 * @param skips whether a busy lock gives an empty result
 * @param releaseOnFailure whether a failure ends the minimum hold
 * @param pauseAfterSuccess how long others stay out after the work
 */
record Outcomes(
        boolean skips, @Nullable Fallback fallback, boolean releaseOnFailure, Optional<Duration> pauseAfterSuccess) {

    private static final Set<String> RETRIES = Set.of(
            "org.springframework.resilience.annotation.Retryable", "org.springframework.retry.annotation.Retryable");

    static Outcomes of(Declaration declaration, RedisLocked locked, @Nullable Ticks ticks) {
        Fallback fallback = locked.fallback().isEmpty() ? null : Fallback.find(declaration, locked.fallback());
        // An empty answer from a controller is 200 OK, which tells the client that its request was processed.
        boolean skips = (locked.skipWhenBusy() || ticks != null) && fallback == null && !declaration.handlesRequests();
        boolean retried = Types.isAnnotated(declaration.implementation(), RETRIES)
                || Types.isAnnotated(declaration.beanClass(), RETRIES);
        return new Outcomes(
                skips,
                fallback,
                locked.releaseOnFailure() || retried || ticks != null,
                ticks == null ? Optional.empty() : ticks.pauseAfterRun());
    }

    boolean substitutes() {
        return skips || fallback != null;
    }
}
