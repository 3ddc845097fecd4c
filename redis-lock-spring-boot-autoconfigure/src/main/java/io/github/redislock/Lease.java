package io.github.redislock;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A lock that has been taken. Any thread may use the lease. If it becomes unreachable without being closed, renewal
 * stops and the lock expires.
 */
public interface Lease extends AutoCloseable {

    /** The lock's name. If the lease has several names, this is the first in sorted order. */
    String name();

    /** Whether the lease is open and still valid. It needs no I/O, and turns false before the key expires in Redis. */
    boolean isHeld();

    /**
     * Checks that the lock is still held. Call this before a step that must not run without the lock.
     *
     * @throws LockLostException if the lock was lost
     * @throws IllegalStateException if the lease was closed
     */
    void ensureHeld();

    /**
     * How long the lease stays valid if Redis confirms no further renewal. It needs no I/O. It is zero once the lease
     * is lost or closed.
     */
    Duration remaining();

    /**
     * Makes a lease with a time limit end this long from now, and waits for Redis to confirm it. The limit is a ttl
     * that is not renewed, or {@link RedisLock#holdAtMost}. The new end may be earlier than the old one. A lease that
     * is renewed without limit does not change.
     *
     * @param duration from 100 ms to ten years
     * @throws LockLostException if the lock was lost; a lost lease never becomes valid again
     * @throws LockUnavailableException if Redis did not confirm it; {@link #remaining()} then says how long the lease
     *     is valid
     * @throws IllegalStateException if the lease was closed
     */
    void extend(Duration duration);

    /**
     * Runs the callback once, on a thread of the template, when the lock is lost. It also runs if the lock is already
     * lost. Someone else may have the lock before the callback runs, so use {@link #isHeld()} to guard a step.
     */
    void onLost(Runnable callback);

    /**
     * Returns a number that is greater than that of every earlier lease of this name. A store can use it to reject late
     * writes from an earlier holder. The first call may ask Redis, unless the lock is
     * {@link RedisLock#fenced() fenced}.
     *
     * @throws IllegalStateException for a read lock or a semaphore, which have no token, or if the lease has several
     *     names
     * @throws LockLostException if the lock was lost before it had a token
     * @throws LockUnavailableException if Redis gave no token within the command timeout
     */
    long fencingToken();

    /** The fencing token of one of the names of {@link RedisLockOperations#lockAll}. */
    long fencingToken(String name);

    /**
     * Releases the lock. Inside a transaction, the lock is by default released when the transaction ends. A second call
     * does nothing. If Redis cannot be reached, this method returns within the command timeout, and the release is
     * retried in the background.
     *
     * @throws LockLostException if the lock was lost while it was held
     */
    @Override
    void close();

    /** Like {@link #close()}, but does not block, so an event loop can call it. A loss makes the future fail. */
    default CompletableFuture<Void> closeAsync() {
        return CompletableFuture.runAsync(this::close, Runnable::run);
    }
}
