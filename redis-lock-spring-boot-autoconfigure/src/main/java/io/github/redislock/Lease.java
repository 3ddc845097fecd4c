package io.github.redislock;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One holding of a lock. Any thread may use it. A lease that becomes unreachable stops renewing and expires. */
public interface Lease extends AutoCloseable {

    /** The lock's name; for several, the first in sorted order. */
    String name();

    /** Whether the lease is open and still valid. Needs no I/O, and turns false before Redis lets the key expire. */
    boolean isHeld();

    /**
     * Call this before a step that must not run without the lock.
     *
     * @throws LockLostException if the lock was lost
     * @throws IllegalStateException if the lease was closed
     */
    void ensureHeld();

    /**
     * How long the lease can be counted on with no further word from Redis. Needs no I/O. Zero once it is lost or closed.
     */
    Duration remaining();

    /**
     * Moves the end of a fixed ttl, and of {@link RedisLock#holdAtMost}, to this long from now. The new end may be earlier
     * than the old one. Waits for Redis to confirm it. A lease that renews without limit stays as it is.
     *
     * @param duration from 100 ms to ten years
     * @throws LockLostException if the lock was lost; a lost lease is never revived
     * @throws LockUnavailableException if Redis did not confirm it; {@link #remaining()} then says what can be counted on
     * @throws IllegalStateException if the lease was closed
     */
    void extend(Duration duration);

    /** Runs the callback once, on a thread of the template, if the lock is lost or already was. */
    void onLost(Runnable callback);

    /**
     * A number greater than that of every earlier lease of this name, for a store to reject late writes with. The first
     * call asks Redis, unless the lock is {@link RedisLock#fenced() fenced}.
     *
     * @throws IllegalStateException for a read lock or a semaphore, which have none, and for several names
     * @throws LockLostException if the lock was lost before it had a token
     */
    long fencingToken();

    /** The fencing token of one of the names of {@link RedisLockOperations#lockAll}. */
    long fencingToken(String name);

    /**
     * Releases the lock, or inside a transaction leaves that to its end. A second call does nothing. If Redis cannot be
     * reached, it returns within the command timeout and the release is retried in the background.
     *
     * @throws LockLostException if the lock was lost while it was held
     */
    @Override
    void close();

    /** As {@link #close()} without blocking, for event loops. The future fails where that would throw. */
    default CompletableFuture<Void> closeAsync() {
        return CompletableFuture.runAsync(this::close, Runnable::run);
    }
}
