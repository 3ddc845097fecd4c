package io.github.redislock.internal.store;

import io.github.redislock.LockHolder;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The atomic steps of the protocol. None blocks unless told that it may, and each future completes, possibly on an I/O
 * thread. A step that failed may have run all the same. Times are in nanoseconds.
 */
public interface LockStore extends AutoCloseable {

    /** How long a place in the queue outlives its last attempt. With the next live waiter's retry, under 2 s. */
    long PLACE_LIFE = TimeUnit.MILLISECONDS.toNanos(1500);

    /** {@code SET NX}. */
    CompletableFuture<Boolean> set(LockKey key, String value, long ttl, boolean mayBlock);

    /** Takes the lock, or finds that the token has it and resets its ttl, or else keeps the place, if one is given. */
    CompletableFuture<Answer> acquire(Token token, long ttl, @Nullable Place place, boolean fenced);

    /**
     * Compare-and-extend, acknowledged by replicas where that is needed. It never shortens the hold, so a request that
     * arrives late does no harm.
     */
    CompletableFuture<Boolean> extend(Token token, long ttl);

    /** As {@link #extend}, but the hold may end sooner than before. */
    CompletableFuture<Boolean> shorten(Token token, long ttl);

    /**
     * Compare-and-delete. Also leaves the queue, and grants the lock to whoever is next.
     *
     * @param rest for how long others must still stay out
     * @param quiet a hint that nobody is likely to be waiting
     */
    CompletableFuture<Boolean> release(Token token, long rest, boolean quiet);

    /** The next fencing token, or 0 if the token does not hold the lock. */
    CompletableFuture<Long> fence(Token token);

    /** Whether a write to this key counts only after {@link #extend} has confirmed it. */
    boolean needsAcknowledgement(LockKey key);

    /** Sets the ttl of a key that has exactly this value, acknowledged by replicas where that is needed. */
    CompletableFuture<Boolean> renew(LockKey key, String value, long ttl);

    CompletableFuture<Boolean> unlock(LockKey key, String value);

    CompletableFuture<Optional<LockHolder>> holder(LockKey key);

    /** {@code ttl} is for a key that has none. */
    CompletableFuture<Boolean> revoke(LockKey key, String value, long ttl);

    /** Starts to deliver grants. Called once at most. */
    void listen(Grants grants);

    /** Whether a step failed because the server's configuration forbids it, so that trying again is of no use. */
    boolean isRefusal(Throwable failure);

    /** False if a failed step is known to have changed nothing. */
    default boolean mayHaveRun(Throwable failure) {
        return !isRefusal(failure);
    }

    @Override
    void close();

    /**
     * What an attempt found.
     *
     * @param value the lock's value, or null from a plain {@code SET}, which does not tell
     * @param fence the fencing token, or 0
     * @param ttlMillis what is left of a busy lock's life; negative if unknown or endless
     */
    record Answer(boolean taken, @Nullable String value, long fence, long ttlMillis) {}

    /**
     * A place in the lock's queue.
     *
     * @param attempt what a grant to it will name
     * @param waiters how many callers it stands for
     * @param seniority how much earlier than now it counts as having arrived
     */
    record Place(int attempt, int waiters, long seniority) {}

    interface Grants {
        /** Redis gave the lock, with this value, to the place that this attempt left. The message may be late. */
        void granted(String value, int attempt);

        /** Grants may have gone unheard until now. */
        void resumed();
    }
}
