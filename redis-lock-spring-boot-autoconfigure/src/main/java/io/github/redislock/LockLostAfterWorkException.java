package io.github.redislock;

/**
 * The lock was lost, but the work finished and its changes are committed. Do not retry it: exclude this type from retry
 * policies.
 */
public class LockLostAfterWorkException extends LockLostException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose {@link #workCompleted()} is true. */
    public LockLostAfterWorkException(String lockName, String message) {
        super(lockName, message, true);
    }
}
