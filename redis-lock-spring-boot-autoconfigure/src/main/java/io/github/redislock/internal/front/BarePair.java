package io.github.redislock.internal.front;

import io.github.redislock.LockUnavailableException;
import io.github.redislock.internal.scope.Transaction;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.transaction.DataAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Implements {@code tryLock}, {@code renew} and {@code unlock}. Inside a transaction, the unlock is delayed until the
 * transaction ends. Otherwise the next holder could read data before this holder's changes are committed.
 */
final class BarePair {
    private static final Log log = LogFactory.getLog(BarePair.class);

    private final Engine engine;

    /** The unlocks that this thread has delayed. */
    private final ThreadLocal<Map<LockKey, PendingUnlock>> pending = ThreadLocal.withInitial(HashMap::new);

    BarePair(Engine engine) {
        this.engine = engine;
    }

    boolean tryLock(LockKey key, String requestId, long ttl) {
        PendingUnlock unlock = pending.get().get(key);
        if (unlock != null && engine.call(key, () -> engine.store.reassign(key, unlock.requestId, requestId, ttl))) {
            pending.get().remove(key);
            return true;
        }
        DataAccess access = new DataAccess(List.of(key), Mode.EXCLUSIVE, engine.scopes.transactions());
        access.refuseOlderSnapshot();
        if (!engine.call(key, () -> engine.store.tryLock(key, requestId, ttl))) {
            return false;
        }
        pending.get().remove(key);
        try {
            access.guardOrWarn();
            access.refresh();
            return true;
        } catch (RuntimeException | Error e) {
            unlockQuietly(key, requestId);
            throw e;
        }
    }

    boolean renew(LockKey key, String requestId, long ttl) {
        return !isPending(key, requestId) && engine.call(key, () -> engine.store.renew(key, requestId, ttl));
    }

    boolean unlock(LockKey key, String requestId) {
        if (isPending(key, requestId)) {
            return false;
        }
        List<? extends Transaction> transactions = engine.scopes.transactions();
        if (transactions.isEmpty()) {
            return engine.call(key, () -> engine.store.unlock(key, requestId));
        }
        boolean held = engine.call(key, () -> engine.store.holder(key))
                .filter(holder -> holder.token().equals(requestId))
                .isPresent();
        if (held) {
            PendingUnlock unlock = new PendingUnlock(requestId);
            pending.get().put(key, unlock);
            // The outermost transaction ends last.
            transactions.get(0).atEnd(() -> {
                if (pending.get().remove(key, unlock)) {
                    unlockQuietly(key, requestId);
                }
            });
        }
        return held;
    }

    private boolean isPending(LockKey key, String requestId) {
        PendingUnlock unlock = pending.get().get(key);
        return unlock != null && unlock.requestId.equals(requestId);
    }

    /** Logs a failure instead of throwing, so that the caller's own result or exception is not replaced. */
    private void unlockQuietly(LockKey key, String requestId) {
        try {
            if (!engine.call(key, () -> engine.store.unlock(key, requestId))) {
                log.warn("Lock " + key + " from tryLock expired or was deleted before it could be unlocked");
            }
        } catch (LockUnavailableException e) {
            log.warn("Lock " + key + " from tryLock could not be unlocked, and is left to expire", e);
        }
    }

    /** Compared by identity, so that a transaction runs only the unlock that was delayed in it. */
    private static final class PendingUnlock {
        final String requestId;

        PendingUnlock(String requestId) {
            this.requestId = requestId;
        }
    }
}
