package io.github.redislock;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Someone else held the lock for the whole wait. The work did not run. */
public class LockBusyException extends RedisLockException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable LockHolder holder;

    /** Creates an exception with no known holder. */
    public LockBusyException(String lockName, String message) {
        this(lockName, message, null);
    }

    /** Creates an exception that names the holder. */
    public LockBusyException(String lockName, String message, @Nullable LockHolder holder) {
        super(lockName, message, null);
        this.holder = holder;
    }

    /** Who held the lock at the last attempt, if that is known. */
    public Optional<LockHolder> holder() {
        return Optional.ofNullable(holder);
    }
}
