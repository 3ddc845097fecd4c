package io.github.redislock.internal.transaction;

import io.github.redislock.internal.store.LockKey;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The uses that the commit guard cannot cover, and that can be detected only at run time. Each causes one warning. */
final class GuardGap {
    static final GuardGap TRY_LOCK = new GuardGap("tryLock took it outside a transaction."
            + " Call tryLock inside the transaction, or use execute, run or acquire");
    static final GuardGap UNKNOWN_MANAGER = new GuardGap("the manager of its transaction is not a bean. Make it one");

    private static final Log log = LogFactory.getLog(GuardGap.class);

    private final String reason;
    private final AtomicBoolean due = new AtomicBoolean();

    private GuardGap(String reason) {
        this.reason = reason;
    }

    static void expectGuard() {
        TRY_LOCK.due.set(true);
        UNKNOWN_MANAGER.due.set(true);
    }

    void warn(LockKey key) {
        if (due.get() && due.getAndSet(false)) {
            log.warn("The commit guard does not cover lock " + key + ": " + reason + ". This is logged once.");
        }
    }
}
