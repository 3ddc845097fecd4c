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
public final class Replicas {
    private static final long GRACE = TimeUnit.SECONDS.toNanos(3);
    private static final int UNKNOWN = -1;

    private final Supplier<Long> firstContact;
    private final LongPredicate confirmedSince;

    private volatile int listed = UNKNOWN;
    private volatile long graceEnd;
    private volatile boolean doubted;

    private boolean seen;
    private long seenAt;
    private boolean hadReplica;
    private String runId = "";

    /**
     * Begins with nothing known.
     *
     * @param firstContact when the link first heard from any server; asking is what sets it
     * @param confirmedSince whether those who decide failovers have named this primary since a time
     */
    public Replicas(Supplier<Long> firstContact, LongPredicate confirmedSince) {
        this.firstContact = firstContact;
        this.confirmedSince = confirmedSince;
    }

    /** The {@code confirmedSince} of a link that has nobody to ask. */
    public static boolean hasPassed(long time) {
        return System.nanoTime() - time >= 0;
    }

    public synchronized void learn(ServerInfo info) {
        long now = System.nanoTime();
        long linkedAt = firstContact.get();
        int online = info.onlineReplicas();
        if (online > 0 || isSuccessor(info, now)) {
            doubted = false;
        } else if (hadReplica) {
            doubtFrom(now);
        } else if (!seen && info.hasBacklog() && now - linkedAt < GRACE) {
            // A replica may have left just before this instance came.
            doubtFrom(linkedAt);
        }
        // Where reads prefer replicas, a replica may have answered, and so there is one.
        listed = info.isReplica() ? 1 : online;
        seen = true;
        seenAt = now;
        hadReplica = online > 0;
        runId = info.runId().isEmpty() ? runId : info.runId();
    }

    /** The connection has failed, and another server may answer next. */
    public void forget() {
        listed = UNKNOWN;
    }

    public boolean isUnknown() {
        return listed == UNKNOWN;
    }

    public boolean isInDoubt() {
        return doubted && !confirmedSince.test(graceEnd);
    }

    /** How many the primary lists, or one if it may have any. */
    public int assumed() {
        int count = listed;
        return count == UNKNOWN || isInDoubt() ? 1 : count;
    }

    private void doubtFrom(long time) {
        graceEnd = time + GRACE;
        doubted = true;
    }

    /** Whether another server has taken over the address. One that has only restarted may be about to be replaced. */
    private boolean isSuccessor(ServerInfo info, long now) {
        return !runId.isEmpty()
                && !info.runId().equals(runId)
                && info.uptimeSeconds() > TimeUnit.NANOSECONDS.toSeconds(now - seenAt) + 1;
    }
}
