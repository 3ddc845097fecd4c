package io.github.redislock;

import org.jspecify.annotations.Nullable;

/** A lock could not be taken or kept. */
public class RedisLockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The name, without the key prefix. */
    private final String lockName;

    /** Creates an exception about the named lock. */
    public RedisLockException(String lockName, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.lockName = lockName;
    }

    /** The lock's name, without the key prefix. */
    public String lockName() {
        return lockName;
    }
}
