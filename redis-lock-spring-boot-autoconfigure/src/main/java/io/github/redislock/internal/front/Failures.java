package io.github.redislock.internal.front;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockHolder;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockException;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.queue.Outcome;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Values;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns a failed wait into the exception that its caller gets. */
final class Failures {
    private Failures() {}

    static RedisLockException of(Outcome outcome, long waited) {
        if (outcome instanceof Outcome.Unavailable unavailable) {
            return unavailable(unavailable.key(), unavailable.reason(), unavailable.cause());
        }
        Outcome.Busy busy = (Outcome.Busy) outcome;
        String value = busy.value();
        LockHolder holder = value == null ? null : Values.describe(value, value, busy.ttlMillis(), 1, 0);
        String when = waited == 0 ? " is busy" : " was still busy after " + Text.of(Duration.ofNanos(waited));
        return new LockBusyException(busy.key().name(), "Lock " + busy.key() + when + who(busy, holder), holder);
    }

    static LockUnavailableException unavailable(LockKey key, String reason, @Nullable Throwable cause) {
        String detail = cause == null ? "" : " (" + Text.quote(Errors.describe(cause)) + ")";
        return new LockUnavailableException(key.name(), "Lock " + key + " is unavailable: " + reason + detail, cause);
    }

    static LockInterruptedException interrupted(LockKey key) {
        return new LockInterruptedException(key.name(), "Interrupted while taking lock " + key, null);
    }

    private static String who(Outcome.Busy busy, @Nullable LockHolder holder) {
        if (busy.bySelf()) {
            return ": this very thread holds it. Only execute, run, @RedisLocked and the Lock view re-enter, and only each other.";
        }
        if (holder == null) {
            return "";
        }
        return switch (holder.kind()) {
            case EXCLUSIVE ->
                ": it is held by "
                        + holder.application()
                                .map(name -> Text.quote(name) + ", ")
                                .orElse("") + "pid " + holder.pid().orElse(0) + " on "
                        + Text.quote(holder.host().orElse(""));
            case READ -> ": readers hold it";
            case SEMAPHORE -> ": it is held as a semaphore";
            case RESTING -> ": its last holder's holdAtLeast has not passed";
            case REVOKED -> ": it was revoked, and its ttl has not passed";
            case FOREIGN -> ": its key was written by other code, or by tryLock";
        };
    }
}
