package io.github.redislock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lock and the options for taking it. It is immutable and reusable: each option returns a copy.
 *
 * <p>A call that takes the lock gets it or fails within its wait time plus one command timeout. A call that fails holds
 * nothing. It throws {@link LockBusyException} if someone else held the lock for the whole wait. It throws
 * {@link LockUnavailableException} if Redis failed, or if the template is overloaded or shutting down. It throws
 * {@link LockInterruptedException} if the thread was interrupted.
 *
 * <p>{@link #execute}, {@link #run}, {@link #tryRun}, {@link #executeStage} and {@link #asJavaLock} are re-entrant.
 * While a thread runs under one of them, it can take the lock again with any of them. That needs no I/O, and the
 * options of the outer call apply. A lease from {@link #acquire} belongs to whoever has the {@link Lease} object, and
 * is not re-entrant.
 *
 * <p>A thread that has the write lock may also take the read lock. A thread that has the read lock and asks for the
 * write lock gets an {@link IllegalStateException}. The methods that only try report a busy lock instead.
 */
public interface RedisLock {

    /** Waits for the lock. The caller must close the lease. */
    Lease acquire();

    /**
     * Takes the lock, or returns an empty result if it is busy. It waits only if {@link #waitUpTo} or
     * {@link #maxAttempts} was set on this lock.
     */
    Optional<Lease> tryAcquire();

    /**
     * Runs the callback under the lock, on this thread.
     *
     * @throws LockLostException if the lock was lost while the callback ran. If the callback threw too, its exception
     *     is thrown, with the loss as a suppressed exception.
     * @throws IllegalStateException if the callback returns a publisher or an unfinished future
     */
    <T extends @Nullable Object, E extends Throwable> T execute(LockCallback<T, E> callback) throws E;

    /** Like {@link #execute}, for work that has no result. */
    <E extends Throwable> void run(LockAction<E> action) throws E;

    /** Like {@link #run}, but returns false if this lock is busy. It waits as {@link #tryAcquire} does. */
    <E extends Throwable> boolean tryRun(LockAction<E> action) throws E;

    /** Waits for the lock without blocking a thread. Cancelling the future ends the wait and leaves nothing held. */
    CompletableFuture<Lease> acquireAsync();

    /**
     * Runs asynchronous work under the lock. It waits without blocking a thread, and then calls the callback on a
     * thread of the template. The lock is held until the callback's stage completes.
     *
     * <p>Cancelling the future ends the wait. Work that has already begun keeps the lock until it ends. This method
     * does not re-enter the caller's locks, and does not join the caller's transaction.
     */
    <T extends @Nullable Object> CompletableFuture<T> executeAsync(
            Function<? super Lease, ? extends CompletionStage<T>> callback);

    /**
     * Starts asynchronous work on this thread, and holds the lock until the callback's stage completes. Use it for work
     * that must start with this thread's transaction or security context.
     *
     * <p>This thread waits for the lock and calls the callback, which can re-enter the lock. If the lock cannot be
     * taken or the callback throws, this method throws the exception and returns no future.
     */
    <T extends @Nullable Object, E extends Throwable> CompletableFuture<T> executeStage(
            LockCallback<? extends CompletionStage<T>, E> callback) throws E;

    /**
     * Returns this lock as a re-entrant {@link Lock}. The thread that locks it must also unlock it. {@code lock()}
     * waits without limit, even while Redis is down. {@code unlock()} throws {@link LockLostException} if the lock was
     * lost. Conditions are not supported.
     */
    Lock asJavaLock();

    /**
     * Takes part in a leader election until the candidacy or the template is closed. The holder of this exclusive lock
     * is the leader.
     *
     * <p>The lock is always renewed. Only a {@link #holdAtMost} that is set on this lock limits the leader's term; the
     * template's setting does not.
     *
     * @throws IllegalStateException for a read lock or a semaphore
     */
    Candidacy elect(LeaderListener listener);

    /** The text that comes before the name in the Redis key. It may be empty. */
    RedisLock keyPrefix(String keyPrefix);

    /**
     * The {@code group} tag of this lock's meters. Name the kind of lock, such as {@code account}. Never use an id,
     * because only the first 100 groups get meters of their own.
     */
    RedisLock group(String group);

    /** Uses the names as they are, without the {@link LockNameMapper}. Use it for work that all tenants share. */
    RedisLock unmapped();

    /**
     * Declares that the work under this lock reads current rows, as {@code SELECT ... FOR UPDATE} does. This matters on
     * MySQL and MariaDB, where a {@code REPEATABLE READ} transaction may read from an old snapshot. Without this
     * option, an exclusive lock is refused there once the transaction has used a table.
     */
    RedisLock currentReads(boolean currentReads);

    /**
     * How long the key lives in Redis without a renewal, from 100 ms to ten years. A holder that has died blocks others
     * for up to this long. Setting it does not turn renewal off.
     */
    RedisLock ttl(Duration ttl);

    /** Whether the lock is renewed while it is held. If false, the lease ends after one ttl. */
    RedisLock autoRenew(boolean autoRenew);

    /** How long to wait, from zero to {@code ChronoUnit.FOREVER.getDuration()}. */
    RedisLock waitUpTo(Duration wait);

    /** The pause between attempts. A release wakes the next waiter sooner. */
    RedisLock retryInterval(Duration interval);

    /**
     * How many times to try. With 5 attempts and a 100 ms retry interval, the call waits up to 400 ms. This replaces
     * the wait time of the settings. If {@link #waitUpTo} is also set, the shorter wait applies.
     */
    RedisLock maxAttempts(int attempts);

    /**
     * The longest time that the lock may be held. After it, the lease is lost and the lock is freed. This protects
     * others from a holder that hangs.
     */
    RedisLock holdAtMost(Duration limit);

    /**
     * Keeps others out for at least this long after the lock is taken, even if the work ends early or the process dies.
     * The caller is not blocked for that time. With this option, the lock waits only if {@link #waitUpTo} or
     * {@link #maxAttempts} is set on it.
     */
    RedisLock holdAtLeast(Duration minimum);

    /**
     * Whether a lock that is released inside a Spring transaction stays held until the transaction ends. The default is
     * false for a semaphore, and true for other locks.
     */
    RedisLock holdUntilCommit(boolean holdUntilCommit);

    /**
     * Whether to interrupt a synchronous callback when the lock is lost. The thread is never interrupted after the
     * callback has returned.
     */
    RedisLock interruptOnLoss(boolean interruptOnLoss);

    /**
     * Takes this many permits of a semaphore, all or none. Waiters are served in order, so small requests do not starve
     * a large one.
     *
     * @param weight from 1 to the semaphore's permits, and 10,000 at most
     * @throws IllegalStateException if this lock is not a semaphore
     */
    RedisLock weight(int weight);

    /**
     * Gets the fencing token together with the lock, so that {@link Lease#fencingToken()} needs no I/O.
     *
     * @throws IllegalStateException for a read lock or a semaphore, which have no fencing token
     */
    RedisLock fenced();
}
