package io.github.redislock;

import org.jspecify.annotations.Nullable;

/** Redis failed or refused a command, or the template is overloaded or shutting down. The lock may be free or held. */
public class LockUnavailableException extends RedisLockException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception with the client's failure, if any, as its cause. */
    public LockUnavailableException(String lockName, String message, @Nullable Throwable cause) {
        super(lockName, message, cause);
    }
}
