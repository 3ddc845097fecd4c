package io.github.redislock.internal.store;

import io.github.redislock.LockHolder;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The atomic steps of the protocol. A step blocks only if it is told that it may. Each future completes, possibly on an
 * I/O thread. A step that failed may still have run. Times are in nanoseconds.
 */
public interface LockStore extends AutoCloseable {

    /**
     * How long a place in the queue usually lasts after its last attempt. Together with the next live waiter's retry, a
     * dead waiter costs less than 2 s.
     */
    long PLACE_LIFE = TimeUnit.MILLISECONDS.toNanos(1500);

    /** Each fencing token from the store starts a range of this many. The range belongs to the held key that asked. */
    int FENCE_RANGE = 20;

    /**
     * Sends {@code SET NX}. Replicas acknowledge a success where that is needed.
     *
     * @param wanted called on any thread before the step is sent; if it returns false, the step is not sent
     */
    CompletableFuture<Boolean> set(Token token, long ttl, boolean mayBlock, BooleanSupplier wanted);

    /**
     * Takes the lock. If the token already has it, this sets the ttl. If the lock is busy, this keeps the place, if one
     * is given.
     *
     * <p>Where needed, replicas acknowledge every answer, even "busy". While replication is stalled, the key that makes
     * the lock look busy may belong to a caller who will never hold it.
     */
    CompletableFuture<Answer> acquire(
            Token token, long ttl, @Nullable Place place, boolean fenced, BooleanSupplier wanted);

    /** The step that takes all these keys at once, or null if the store cannot do that now. */
    default @Nullable JointStep jointStep(List<LockKey> keys) {
        return null;
    }

    /**
     * Compare-and-extend, acknowledged by replicas where that is needed. It never shortens the ttl, so a request that
     * arrives late does no harm.
     */
    CompletableFuture<Standing> extend(Token token, long ttl);

    /** {@link #extend} for each, in as few commands as the store allows. */
    default List<CompletableFuture<Standing>> extendAll(List<Extension> extensions) {
        return extensions.stream().map(each -> extend(each.token(), each.ttl())).toList();
    }

    /** Like {@link #extend}, but the key may expire sooner than before. */
    CompletableFuture<Standing> shorten(Token token, long ttl);

    /**
     * Compare-and-delete. Also leaves the queue, and grants the lock to whoever is next.
     *
     * @param rest for how long others must still stay out
     * @param quiet a hint that nobody is likely to be waiting
     */
    CompletableFuture<Standing> release(Token token, long rest, boolean quiet, boolean mayBlock);

    CompletableFuture<Fence> fence(Token token);

    /** Whether an answer about this key counts only once replicas have acknowledged it. */
    boolean needsAcknowledgement(LockKey key);

    /** The bare {@code SET NX}, which replicas do not acknowledge. May block. */
    CompletableFuture<Boolean> tryLock(LockKey key, String value, long ttl);

    /** Sets the ttl of a key that has exactly this value, acknowledged by replicas where that is needed. */
    CompletableFuture<Boolean> renew(LockKey key, String value, long ttl);

    /** Gives a key that has exactly this value another value and ttl. */
    CompletableFuture<Boolean> reassign(LockKey key, String value, String successor, long ttl);

    /** The bare compare-and-delete. May block. */
    CompletableFuture<Boolean> unlock(LockKey key, String value);

    CompletableFuture<Optional<LockHolder>> holder(LockKey key);

    /** {@code ttl} is for a key that has none. */
    CompletableFuture<Boolean> revoke(LockKey key, String value, long ttl);

    /** Starts to deliver grants. Called once at most. */
    void listen(Grants grants);

    /** What the failure of a step means. */
    Failure classify(Throwable failure);

    /**
     * False if a failed step is known to have changed nothing. A refused step may have run, if Redis refused only the
     * wait for replicas that follows it.
     */
    default boolean mayHaveRun(LockKey key, Throwable failure) {
        Failure kind = classify(failure);
        return kind == Failure.OTHER || (kind == Failure.REFUSED && needsAcknowledgement(key));
    }

    @Override
    void close();

    enum Failure {
        /** The server's configuration forbids the step, so trying again is of no use. */
        REFUSED,
        /** Too many steps are waiting for Redis already. This one was not sent. */
        OVERLOADED,
        NOT_SENT,
        OTHER
    }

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
     * @param life how long it lasts without another attempt
     * @param ready whether a release in the next 50 ms may grant the full ttl; only with {@link #PLACE_LIFE}
     */
    record Place(int attempt, int waiters, long seniority, long life, boolean ready) {}

    /**
     * The lock, given to a waiter for its full ttl.
     *
     * @param attempt the attempt that left the waiter's place
     * @param life how long the key lasts, counted from when Redis ran that attempt
     * @param fence the fencing token, or 0
     */
    record Grant(String value, int attempt, long life, long fence) {}

    /** The next fencing token, or 0 if the standing is not {@code HELD}. */
    record Fence(Standing standing, long token) {}

    record Extension(Token token, long ttl) {}

    /** Messages for waiters. Each may come late, or not at all. */
    interface Grants {
        void granted(Grant grant);

        /**
         * The waiter with this value should make an attempt now: it is next, or has a short grant to confirm.
         *
         * @param attempt the attempt that left the waiter's place, or 0 if the message does not say
         */
        void prompted(String value, int attempt);

        /** Messages may have been missed until now. */
        void resumed();
    }
}
