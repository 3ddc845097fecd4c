package io.github.redislock;

import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Locks that exclude every thread of every instance that uses the same Redis.
 *
 * <p>A name is any text that is not blank, up to 4 KiB in UTF-8. Any other name causes an
 * {@link IllegalArgumentException} before Redis is called. Implementations are thread-safe.
 */
public interface RedisLockOperations {

    /**
     * Returns the exclusive lock of this name, without taking it. It is also the write lock that belongs to
     * {@link #readLock}.
     */
    RedisLock lock(String name);

    /**
     * Returns one lock for 1 to 10,000 names. It takes the exclusive locks of all the names, or none of them. Order and
     * duplicates do not matter. If the lock of any name is lost, the whole lease is lost.
     */
    RedisLock lockAll(Collection<String> names);

    /** Returns a lock that readers share. It excludes the {@link #lock} of the same name. */
    RedisLock readLock(String name);

    /**
     * Returns a lock that takes one permit of a semaphore. It can be taken while fewer than {@code permits} permits are
     * held under this name. The semaphore needs no set-up.
     */
    RedisLock semaphore(String name, int permits);

    /** Short for {@code lock(name).execute(callback)}. */
    default <T extends @Nullable Object, E extends Throwable> T execute(String name, LockCallback<T, E> callback)
            throws E {
        return lock(name).execute(callback);
    }

    /** Short for {@code lock(name).run(action)}. */
    default <E extends Throwable> void run(String name, LockAction<E> action) throws E {
        lock(name).run(action);
    }

    /** Short for {@code lock(name).acquire()}. */
    default Lease acquire(String name) {
        return lock(name).acquire();
    }

    /** Short for {@code lock(name).tryAcquire()}. */
    default Optional<Lease> tryAcquire(String name) {
        return lock(name).tryAcquire();
    }

    /**
     * Returns the lease that this thread holds on the name through {@code execute}, {@code run}, {@link RedisLocked} or
     * {@link RedisLock#asJavaLock}. It needs no I/O. Do not close the lease: the code that took the lock does that.
     */
    Optional<Lease> currentLease(String name);

    /** Asks Redis who holds the lock of this name. The result is empty if the lock is free. */
    Optional<LockHolder> holder(String name);

    /**
     * Takes a lock away from its holder. The holder learns of the loss at its next renewal. The lock becomes free only
     * when its remaining ttl runs out, because the holder may rely on it until then. A key that has no ttl gets the
     * configured ttl.
     *
     * @param token the holder's {@link LockHolder#token()}, so that a later holder is not revoked by mistake
     * @return false if the token does not hold the lock
     */
    boolean revoke(String name, String token);

    /**
     * Tries once to take the lock, with {@code SET NX PX} and {@code requestId} as the value. Use it when one request
     * or process takes a lock and another releases it. There is no waiting, re-entry, automatic renewal or replica
     * acknowledgement.
     *
     * <p>After a {@link LockUnavailableException}, the key may have been set. Call {@link #unlock}, or let it expire.
     */
    boolean tryLock(String name, String requestId, Duration ttl);

    /**
     * Sets a new ttl, counted from now, on a lock from {@link #tryLock}. It never creates the key again. Replicas
     * acknowledge it as they do other renewals.
     *
     * @return whether {@code requestId} held the lock, that is, whether it was the key's value
     */
    boolean renew(String name, String requestId, Duration ttl);

    /**
     * Releases a lock from {@link #tryLock} by deleting its key. Inside a Spring transaction, the key is deleted when
     * the transaction ends. Until then, that transaction can take the lock again.
     *
     * @return whether {@code requestId} held the lock, that is, whether it was the key's value
     */
    boolean unlock(String name, String requestId);
}
