package io.github.redislock;

import org.jspecify.annotations.Nullable;

/** The thread was interrupted while it took a lock. Its interrupt flag is set. */
public class LockInterruptedException extends RedisLockException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception about the named lock. */
    public LockInterruptedException(String lockName, String message, @Nullable Throwable cause) {
        super(lockName, message, cause);
    }
}
