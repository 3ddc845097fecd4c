package io.github.redislock.internal.link.blocking;

import org.jspecify.annotations.Nullable;

/** A Cluster node's answer that the command has not run, and belongs elsewhere. */
final class Redirect extends RuntimeException {
    private static final long serialVersionUID = 1;

    final boolean ask;

    /** Null if the client does not know that node yet. */
    final transient @Nullable Object primary;

    Redirect(Throwable reply, boolean ask, @Nullable Object primary) {
        super(reply.getMessage(), reply, false, false);
        this.ask = ask;
        this.primary = primary;
    }
}
