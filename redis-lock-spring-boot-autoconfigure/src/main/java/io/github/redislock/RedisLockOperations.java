package io.github.redislock;

import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Locks that exclude every thread of every instance that uses the same Redis.
 *
 * <p>A name is any text that is not blank, up to 4 KiB in UTF-8. Anything else is an {@link IllegalArgumentException}
 * before Redis is called. Implementations are thread-safe.
 */
public interface RedisLockOperations {

    /** The exclusive lock of this name, which is also the write lock of {@link #readLock}. Takes nothing yet. */
    RedisLock lock(String name);

    /**
     * The exclusive locks of 1 to 10,000 names, taken all or not at all. Order and duplicates do not matter. The lease
     * is lost when any of its names is.
     */
    RedisLock lockAll(Collection<String> names);

    /** A lock that readers share and that excludes {@link #lock} of the same name. */
    RedisLock readLock(String name);

    /** One permit, granted while fewer than {@code permits} are held under this name. Needs no set-up. */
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
     * The lease under which this thread works on the name, from {@code execute}, {@code run}, {@link RedisLocked} or the
     * {@code Lock} view. Needs no I/O. The code that took the lock closes the lease, so do not close it.
     */
    Optional<Lease> currentLease(String name);

    /** Asks Redis who holds the name. Empty when it is free. */
    Optional<LockHolder> holder(String name);

    /**
     * Takes a lock from its holder, which learns of the loss at its next renewal. The name becomes free when the ttl that
     * is left runs out, as the holder may count on it until then. A key with no ttl is given the configured one.
     *
     * @param token {@link LockHolder#token()}, so that a later holder is not hit by mistake
     * @return false if the token does not hold the name
     */
    boolean revoke(String name, String token);

    /**
     * One {@code SET NX PX} with {@code requestId} as the value, for an owner that travels between requests or processes.
     * There is no waiting, re-entry, automatic renewal or replica acknowledgement. After a
     * {@link LockUnavailableException} the key may have been set: call {@link #unlock} or let it expire.
     */
    boolean tryLock(String name, String requestId, Duration ttl);

    /**
     * Gives the key of {@link #tryLock} this ttl from now if its value is {@code requestId}, and says whether it was. It
     * never recreates the key. Replicas acknowledge it as they do other renewals.
     */
    boolean renew(String name, String requestId, Duration ttl);

    /**
     * Deletes the key of {@link #tryLock} if its value is {@code requestId}, and says whether it was. Inside a Spring
     * transaction the key is deleted when the transaction ends, and until then that transaction can take it again.
     */
    boolean unlock(String name, String requestId);
}
