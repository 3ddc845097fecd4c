package io.github.redislock;

/** The lock ended before its holder released it, so someone else may have held it meanwhile. */
public class LockLostException extends RedisLockException {
    private static final long serialVersionUID = 1L;

    /** Whether the work's effects stand. */
    private final boolean workCompleted;

    /** Creates an exception that says whether the work's effects stand. */
    public LockLostException(String lockName, String message, boolean workCompleted) {
        super(lockName, message, null);
        this.workCompleted = workCompleted;
    }

    /**
     * True if the work ran to its end and stands, so a retry would repeat it. False if it was cut short, or its transaction
     * will not commit. When it is true, the library throws the subclass {@link LockLostAfterWorkException}.
     */
    public boolean workCompleted() {
        return workCompleted;
    }
}
