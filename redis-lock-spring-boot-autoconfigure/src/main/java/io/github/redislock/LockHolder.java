package io.github.redislock;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Who held a lock when Redis was asked. If the lock is shared, {@code application}, {@code host}, {@code pid} and
 * {@code acquiredAt} describe one of its holders.
 *
 * @param token the key's value, for {@link RedisLockOperations#revoke}
 * @param kind how the lock is held
 * @param ttl the time until the key expires; empty for a key that other code wrote with no expiry
 * @param application the holder's application name
 * @param host the holder's host name
 * @param pid the holder's process id
 * @param acquiredAt when the holder took the lock, by its own clock or that of Redis
 * @param holders how many holders Redis counts. Each permit counts as one. Several readers in one instance may count as
 *     one.
 * @param waiting how many callers wait. A caller that waits behind a holder in its own instance is counted only when
 *     that instance asks. Always 0 in a {@link LockBusyException}.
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

    /** The ways in which a lock can be held. */
    public enum Kind {
        /** One lease holds the lock. */
        EXCLUSIVE,
        /** Readers hold the lock. */
        READ,
        /** Permits of a semaphore are held. */
        SEMAPHORE,
        /** The work has ended, but {@link RedisLock#holdAtLeast} still keeps others out. */
        RESTING,
        /** The lock was revoked. It becomes free when its ttl has passed. */
        REVOKED,
        /** The key was written by other code, or by {@link RedisLockOperations#tryLock}. */
        FOREIGN
    }
}
