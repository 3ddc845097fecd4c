package io.github.redislock.spring.transaction;

import io.github.redislock.RedisLocked;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Reads, adds and writes, so that a credit is lost unless the lock covers the commit. */
class Bank {
    private final Balances balances;

    Bank(Balances balances) {
        this.balances = balances;
    }

    record AfterCommit(Runnable action) {}

    @RedisLocked(key = "#id", waitUpTo = "30s")
    @Transactional
    public void creditLocked(String id) {
        credit(id);
    }

    @Transactional
    public void credit(String id) {
        balances.write(id, balances.read(id) + 1);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                LockSupport.parkNanos(Duration.ofMillis(3).toNanos());
            }
        });
    }

    @RedisLocked(key = "#id", ttl = "2s", waitUpTo = "0")
    @Transactional
    public void creditThen(String id, Runnable rest) {
        credit(id);
        rest.run();
    }

    @RedisLocked(key = "#id", waitUpTo = "0")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void creditApart(String id) {
        credit(id);
    }

    @RedisLocked(key = "#id", holdUntilCommit = false)
    public void creditBriefly(String id) {
        credit(id);
    }

    @TransactionalEventListener
    public void on(AfterCommit event) {
        event.action().run();
    }
}
