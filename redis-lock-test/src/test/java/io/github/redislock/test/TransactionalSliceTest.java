package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.test.AutoConfigureRedisLockTest.Accounts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A {@code @DataJpaTest} runs inside a transaction, which must not keep the double's locks. */
@DataJpaTest(properties = "redis-lock.retry.timeout=0")
@Import(Accounts.class)
@AutoConfigureRedisLock
class TransactionalSliceTest {
    @Autowired
    InMemoryRedisLocks locks;

    @Autowired
    Accounts accounts;

    @AfterEach
    void reset() {
        locks.reset();
    }

    @Test
    void aNameThatWasTakenBeforeCanBeHeldElsewhere() {
        accounts.credit(7);
        locks.holdElsewhere("account:7");

        assertThatExceptionOfType(LockBusyException.class).isThrownBy(() -> accounts.credit(7));
    }

    @Test
    void aNameThatWasTakenBeforeCanBeLost() {
        accounts.credit(7);
        locks.loseNext("account:7");

        assertThatExceptionOfType(LockLostException.class).isThrownBy(() -> accounts.credit(7));
        accounts.credit(7);
        assertThat(locks.taken()).containsExactly("account:7", "account:7", "account:7");
    }

    @Test
    void aNewTransactionStillKeepsItsLocks(@Autowired PlatformTransactionManager manager) {
        TransactionTemplate own = new TransactionTemplate(manager);
        own.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        own.executeWithoutResult(status -> {
            accounts.credit(7);
            assertThat(locks.holder("account:7")).isPresent();
        });

        assertThat(locks.holder("account:7")).isEmpty();
    }
}
