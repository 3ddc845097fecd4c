package io.github.redislock.internal.aop;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.MinimumHold;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One try of a call. It knows the nested locks to take, and applies the {@link Outcomes} when the try ends. */
final class Attempt {
    /** Retry advice clones the invocation for each try, and the clones share their attributes. */
    private static final String FAILED_CALL = Attempt.class.getName() + ".failedCall";

    private final Outcomes outcomes;
    private final ProxyMethodInvocation invocation;
    private final Object call;
    private final List<RedisLock> locks;
    private volatile boolean began;

    Attempt(Outcomes outcomes, ProxyMethodInvocation invocation, Object call, List<RedisLock> locks) {
        this.outcomes = outcomes;
        this.invocation = invocation;
        this.call = call;
        this.locks = locks;
    }

    RedisLock lock(int depth) {
        return locks.get(depth);
    }

    /** Records that the lock at this depth is held. Returns true for the last lock, after which the method runs. */
    boolean took(int depth) {
        began = depth == locks.size() - 1;
        return began;
    }

    boolean hasBegun() {
        return began;
    }

    /** Called for each lease, before its release. */
    void ended(Lease lease, @Nullable Throwable failure) {
        if (failure == null || (began && failure instanceof LockLostException lost && lost.workCompleted())) {
            outcomes.pauseAfterSuccess().ifPresent(pause -> MinimumHold.endIn(lease, pause));
            return;
        }
        if (outcomes.releaseOnFailure()) {
            MinimumHold.endIn(lease, Duration.ZERO);
        }
        if (began) {
            synchronized (invocation) {
                invocation.setUserAttribute(FAILED_CALL, call);
            }
        }
    }

    /**
     * Whether the caller gets {@link #substitute} instead of this failure. That is not done for a busy lock inside the
     * method. It is not done for a retry either, because that would hide the earlier failure.
     */
    @SuppressWarnings("ReferenceEquality")
    boolean isSkippedBy(Throwable failure) {
        if (began || !(failure instanceof LockBusyException) || !outcomes.substitutes()) {
            return false;
        }
        synchronized (invocation) {
            return invocation.getUserAttribute(FAILED_CALL) != call;
        }
    }

    /** What the fallback returns, or null if there is none. */
    @Nullable
    Object substitute(Throwable busy) throws Throwable {
        Fallback fallback = outcomes.fallback();
        return fallback == null ? null : fallback.invoke(invocation, (LockBusyException) busy);
    }
}
