package io.github.redislock.internal.link;

import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * Whether one primary has replicas, as far as locks must assume.
 *
 * <p>A failover begins with the replica leaving a primary that goes on taking writes, which the new primary will never see.
 * So the going of the last replica is doubted for a grace period, and then until the primary has been confirmed. Times are
 * those of {@code System.nanoTime}.
 */
final class Replicas {

    private static final long GRACE = TimeUnit.SECONDS.toNanos(3);

    private final Supplier<Long> firstContact;
    private final LongPredicate confirmedSince;

    private volatile State state = State.UNKNOWN;
    private volatile long graceEnd;
    private long seenAt;
    private String runId = "";

    /**
     * Begins with nothing known.
     *
     * @param firstContact when the link first heard from any server; asking is what sets it
     * @param confirmedSince whether those who decide failovers have named this primary since a time
     */
    Replicas(Supplier<Long> firstContact, LongPredicate confirmedSince) {
        this.firstContact = firstContact;
        this.confirmedSince = confirmedSince;
    }

    /** Takes how many replicas are online, by {@code INFO} or by a probe. */
    synchronized void learn(ServerInfo info, int online) {
        long now = System.nanoTime();
        long linkedAt = firstContact.get();
        if (online > 0) {
            state = State.PRESENT;
        } else if (isSuccessor(info, now)) {
            state = State.NONE;
        } else if (state == State.PRESENT) {
            doubtFrom(now);
        } else if (state == State.UNKNOWN && info.hasBacklog() && now - linkedAt < GRACE) {
            // A replica may have left just before this instance came.
            doubtFrom(linkedAt);
        } else if (!isInDoubt()) {
            state = State.NONE;
        }
        seenAt = now;
        runId = info.runId().isEmpty() ? runId : info.runId();
    }

    boolean isUnknown() {
        return state == State.UNKNOWN;
    }

    boolean isInDoubt() {
        return state == State.JUST_LEFT && !confirmedSince.test(graceEnd);
    }

    /** One if the primary may have any, and else zero. */
    int assumed() {
        State now = state;
        return now == State.NONE || (now == State.JUST_LEFT && confirmedSince.test(graceEnd)) ? 0 : 1;
    }

    private void doubtFrom(long time) {
        graceEnd = time + GRACE;
        state = State.JUST_LEFT;
    }

    /** Whether another server has taken over the address. One that has only restarted may be about to be replaced. */
    private boolean isSuccessor(ServerInfo info, long now) {
        return !runId.isEmpty()
                && !info.runId().equals(runId)
                && info.uptimeSeconds() > TimeUnit.NANOSECONDS.toSeconds(now - seenAt) + 1;
    }

    private enum State {
        UNKNOWN,
        PRESENT,
        JUST_LEFT,
        NONE
    }
}
