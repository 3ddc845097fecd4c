package io.github.redislock.internal.link;

import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * Whether locks must assume that one primary has replicas.
 *
 * <p>In a failover, the replica first leaves a primary that still accepts writes. The new primary will never see those
 * writes. So when the last replica leaves, locks still assume a replica for a grace period, and then until the primary
 * has been confirmed. Times come from {@code System.nanoTime}.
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
     * Creates an instance that knows nothing yet.
     *
     * @param firstContact when the link first heard from any server; the first call to the supplier sets it
     * @param confirmedSince whether the servers that decide failovers have named this primary since a given time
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
