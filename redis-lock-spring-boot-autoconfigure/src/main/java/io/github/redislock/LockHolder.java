package io.github.redislock;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Who held a name when Redis was asked.
 *
 * @param token the key's value, for {@link RedisLockOperations#revoke}
 * @param kind how the name is held
 * @param ttl what is left of the key's life; empty for a foreign key that never expires
 * @param application the holder's application name; for a shared hold, this and the next three describe one of its holders
 * @param host the holder's host name
 * @param pid the holder's process id
 * @param acquiredAt when it took the lock, by its own clock or that of Redis
 * @param holders how many holds Redis counts; readers of one instance may share one, and each permit counts as one
 * @param waiting how many callers wait; those that wait behind a holder in their own instance are seen only from there; 0 in a {@link LockBusyException}, which does not count
 */
public record LockHolder(
        String token,
        Kind kind,
        Optional<Duration> ttl,
        Optional<String> application,
        Optional<String> host,
        OptionalLong pid,
        Optional<Instant> acquiredAt,
        int holders,
        int waiting) {

    /** The ways in which a name can be held. */
    public enum Kind {
        /** By one lease. */
        EXCLUSIVE,
        /** By readers. */
        READ,
        /** By permits. */
        SEMAPHORE,
        /** By nobody: the work is done, and {@link RedisLock#holdAtLeast} keeps the key. */
        RESTING,
        /** It was revoked, and is free once its ttl has passed. */
        REVOKED,
        /** By other code, or by {@link RedisLockOperations#tryLock}. */
        FOREIGN
    }
}
