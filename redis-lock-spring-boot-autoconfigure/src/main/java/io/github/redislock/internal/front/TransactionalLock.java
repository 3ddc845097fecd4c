package io.github.redislock.internal.front;

import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import java.util.Collection;
import java.util.List;

/** What a {@link RedisLock} offers to a transaction that is not bound to a thread. */
public interface TransactionalLock extends RedisLock {

    /** The option of that name, or its default for this kind of lock. */
    boolean holdsUntilCommit();

    /** This lock with its names mapped now, on this thread, so that any thread can take it later. */
    TransactionalLock withMappedNames();

    /** The first name. */
    String name();

    /** One for each name. They are equal for the same key of the same template. */
    List<Object> identities();

    /** How long the lock waits, in nanoseconds. */
    long waitNanos();

    /** This lock, whose async forms re-enter the names that these open leases have. */
    RedisLock reentering(Collection<Lease> leases);
}
