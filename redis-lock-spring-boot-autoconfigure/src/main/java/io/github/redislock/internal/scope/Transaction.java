package io.github.redislock.internal.scope;

/** The transaction that a thread is in, as locks need it. */
public interface Transaction {

    /** Refuses to commit if the lease has been lost by then. */
    void watch(ScopedLease lease);

    void unwatch(ScopedLease lease);

    /**
     * Watches the holding likewise, and calls {@link Holding#unpin} at the end. Returns false if it does so already.
     */
    boolean pin(Holding holding);
}
