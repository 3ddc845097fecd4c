package io.github.redislock.internal.scope;

import io.github.redislock.internal.store.LockKey;
import java.util.List;

/** What locks need from a transaction that the thread is in. */
public interface Transaction {

    /** Refuses to commit if the lease has been lost by then. */
    void watch(ScopedLease lease);

    void unwatch(ScopedLease lease);

    /**
     * Refuses to commit if the counted lease is lost, and calls {@link CountedLease#unpin} at the end. Returns false if
     * this transaction has already pinned it.
     *
     * @param releaseTimeout how long the end of the transaction may wait for Redis
     */
    boolean pin(CountedLease counted, long releaseTimeout);

    /** Runs the action after the commit or rollback, on the transaction's thread. */
    void atEnd(Runnable action);

    /** Puts the keys under the commit guard, if this transaction has one. */
    void guard(List<LockKey> keys);

    /** Whether it may write and has no commit guard. Nothing would then notice a write that is based on an old read. */
    boolean writesUnguarded();

    /** What it has bound to the thread, such as the holder of its connection. */
    List<Object> resources();
}
