package io.github.redislock;

/** The lock ended before its holder released it, so someone else may have held it meanwhile. */
public class LockLostException extends RedisLockException {
    private static final long serialVersionUID = 1L;

    /** Whether the work finished and was committed. */
    private final boolean workCompleted;

    /** Creates an exception that says whether the work finished and was committed. */
    public LockLostException(String lockName, String message, boolean workCompleted) {
        super(lockName, message, null);
        this.workCompleted = workCompleted;
    }

    /**
     * Whether the work finished and was committed. If true, do not retry it, because it would be done twice. The
     * library then throws the subclass {@link LockLostAfterWorkException}. If false, the work did not finish, or its
     * transaction will not commit.
     */
    public boolean workCompleted() {
        return workCompleted;
    }
}
