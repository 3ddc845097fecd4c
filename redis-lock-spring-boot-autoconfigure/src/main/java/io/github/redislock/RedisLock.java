package io.github.redislock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lock and the options for taking it. Immutable and reusable: each option returns a copy.
 *
 * <p>Every way of taking it ends within the wait plus one command timeout. It fails with {@link LockBusyException} when
 * someone else held it throughout, {@link LockUnavailableException} when Redis gave no answer or the template is shutting
 * down, and {@link LockInterruptedException} on an interrupt. A call that fails holds nothing.
 *
 * <p>{@link #execute}, {@link #run}, {@link #tryRun} and {@link #asJavaLock} open a <em>scope</em>, which the same thread
 * re-enters with no I/O, keeping the outer scope's options. A read inside a write is allowed, and a write inside a read is
 * an {@link IllegalStateException}, or busy for the methods that only try. A lease from {@link #acquire} belongs to its handle and is never re-entered.
 */
public interface RedisLock {

    /** Waits for the lock. The caller must close the lease. */
    Lease acquire();

    /** Empty when the lock is busy. Waits only if {@link #waitUpTo} or {@link #maxAttempts} was set on this lock. */
    Optional<Lease> tryAcquire();

    /**
     * Runs the callback under the lock, on this thread.
     *
     * @throws LockLostException if the lock was lost meanwhile; suppressed, if the callback threw too
     * @throws IllegalStateException if the callback returns a publisher or an unfinished future
     */
    <T extends @Nullable Object, E extends Throwable> T execute(LockCallback<T, E> callback) throws E;

    /** As {@link #execute}, with no result. */
    <E extends Throwable> void run(LockAction<E> action) throws E;

    /** As {@link #run}, but returns false when this lock is busy. Waits as {@link #tryAcquire} does. */
    <E extends Throwable> boolean tryRun(LockAction<E> action) throws E;

    /** Waits for the lock without a thread. Cancelling the future gives up the wait and leaves nothing held. */
    CompletableFuture<Lease> acquireAsync();

    /**
     * Waits without a thread, calls the callback on a thread of the template, and holds the lock until the callback's stage
     * completes. Cancelling the future gives up the wait; work that has begun keeps the lock to its end. It takes no part in
     * the caller's scopes or transaction.
     */
    <T extends @Nullable Object> CompletableFuture<T> executeAsync(
            Function<? super Lease, ? extends CompletionStage<T>> callback);

    /**
     * Waits and calls the callback on this thread, as a scope, then holds the lock until the callback's stage completes. For
     * async work that has to start with this thread's transaction or security context. Failures to take the lock, and what
     * the callback throws, are thrown from here.
     */
    <T extends @Nullable Object, E extends Throwable> CompletableFuture<T> executeStage(
            LockCallback<? extends CompletionStage<T>, E> callback) throws E;

    /**
     * A re-entrant view that the locking thread must unlock. {@code lock()} waits without limit, through outages too, and
     * {@code unlock()} throws {@link LockLostException} after a loss. It has no conditions.
     */
    Lock asJavaLock();

    /**
     * Stands for election until the candidacy or the template is closed. The holder of this exclusive lock leads. It is
     * always renewed, and only a {@link #holdAtMost} on this lock limits a term.
     */
    Candidacy elect(LeaderListener listener);

    /** What stands before the name in the Redis key. May be empty. */
    RedisLock keyPrefix(String keyPrefix);

    /**
     * The {@code group} tag of this lock's meters. Name the kind of lock, such as {@code account}, and never an id: only
     * the first 100 groups get meters of their own.
     */
    RedisLock group(String group);

    /** Uses the names as they are, without the {@link LockNameMapper}. For work that all tenants share. */
    RedisLock unmapped();

    /**
     * Says that the work under this lock reads current rows, as {@code SELECT ... FOR UPDATE} does. Without it, an
     * exclusive lock is refused on MySQL and MariaDB once its {@code REPEATABLE READ} transaction has used a table.
     */
    RedisLock currentReads(boolean currentReads);

    /** How long a dead holder blocks others, from 100 ms to ten years. It does not turn renewal off. */
    RedisLock ttl(Duration ttl);

    /** False makes the lease end after one ttl. */
    RedisLock autoRenew(boolean autoRenew);

    /** How long to wait, from zero to {@code ChronoUnit.FOREVER.getDuration()}. */
    RedisLock waitUpTo(Duration wait);

    /** The pause between attempts. A release wakes the next waiter sooner. */
    RedisLock retryInterval(Duration interval);

    /** Waits {@code attempts - 1} retry intervals in place of the default timeout; with {@link #waitUpTo}, the shorter. */
    RedisLock maxAttempts(int attempts);

    /** Caps a hung holder: after this long the lease is lost and the lock is freed. */
    RedisLock holdAtMost(Duration limit);

    /**
     * Keeps others out for this long from the acquire, however early the work ends or the process dies, without blocking the
     * caller. The lock then waits as {@link #tryAcquire} does.
     */
    RedisLock holdAtLeast(Duration minimum);

    /** Whether a release inside a Spring transaction waits for its end. True by default, but for semaphores. */
    RedisLock holdUntilCommit(boolean holdUntilCommit);

    /** Interrupts a synchronous callback when the lock is lost, and never once it has returned. */
    RedisLock interruptOnLoss(boolean interruptOnLoss);

    /**
     * Takes this many permits of a semaphore, all or none. Waiters are served in order, so small requests do not starve a
     * large one.
     *
     * @param weight from 1 to the semaphore's permits, and 10,000 at most
     * @throws IllegalStateException if this lock is not a semaphore
     */
    RedisLock weight(int weight);

    /** Gets the fencing token with the lock, so that {@link Lease#fencingToken()} needs no I/O. Exclusive locks only. */
    RedisLock fenced();
}
