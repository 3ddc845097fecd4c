package io.github.redislock.internal.link;

import java.util.concurrent.TimeUnit;

/**
 * Recognises a replaced primary behind an address that led to its successor before. That happens with an old DNS
 * answer, or when a client believes a sentinel that missed the failover. The replaced primary still takes writes.
 *
 * <p>A promoted replica reports the replication id of its former primary as its second id. The former primary keeps
 * that id as its own until it becomes a replica. Times come from {@code System.nanoTime}.
 */
final class Succession {

    static final String REPLACED = "The server is a former primary, which a failover has replaced";

    /** After the successor has been gone for this long, going back is taken to be on purpose. */
    private static final long MEMORY = TimeUnit.MINUTES.toNanos(1);

    private String replacedId = "";
    private long successorSeenAt;

    /** Takes what a primary says of itself. Returns false if it is the one that was replaced. */
    synchronized boolean admits(ServerInfo info, long now) {
        String id = info.field("master_replid");
        if (hasPredecessor(now) && id.equals(replacedId)) {
            return false;
        }
        String secondId = info.field("master_replid2");
        if (!secondId.matches("0*") && !secondId.equals(id)) {
            replacedId = secondId;
            successorSeenAt = now;
        }
        return true;
    }

    synchronized boolean hasPredecessor(long now) {
        return !replacedId.isEmpty() && now - successorSeenAt < MEMORY;
    }
}
