package io.github.redislock.internal.link;

import java.util.OptionalInt;

/**
 * What one primary's {@code INFO} says of its replicas, as far as that can be believed. A managed server may list none
 * though it has some, but {@code WAIT} still counts them.
 */
final class ReplicaListing {

    private volatile ServerInfo info = ServerInfo.REFUSED;
    private volatile Trust trust = Trust.UNTESTED;

    ServerInfo info() {
        return info;
    }

    void read(ServerInfo latest) {
        info = latest;
        if (latest.replicas().orElse(0) > 0) {
            trust = Trust.LISTS_THEM;
        }
    }

    /** Takes the answer of a {@code WAIT}. */
    void counted(int replicas) {
        if (replicas > 0 && listsNone()) {
            trust = Trust.HIDES_THEM;
        }
    }

    /** How many replicas are online, or nothing if only a probe can tell. */
    OptionalInt replicas() {
        return trust == Trust.HIDES_THEM ? OptionalInt.empty() : info.replicas();
    }

    boolean listsNone() {
        return replicas().equals(OptionalInt.of(0));
    }

    /** A backlog without a replica means that the last one has left, or else that they are hidden. */
    boolean needsProbe() {
        return replicas().isEmpty() || (trust == Trust.UNTESTED && listsNone() && info.hasBacklog());
    }

    private enum Trust {
        UNTESTED,
        LISTS_THEM,
        HIDES_THEM
    }
}
