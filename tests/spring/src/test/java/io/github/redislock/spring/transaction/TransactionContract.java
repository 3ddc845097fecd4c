package io.github.redislock.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.monitor.Monitor;
import io.github.redislock.spring.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Locks and transactions on H2, in an application that Boot has configured. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionContract {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    ApplicationContext context;
    RedisLockOperations locks;
    TransactionTemplate transactions;
    Bank bank;
    String id;
    private JdbcTemplate jdbc;

    /** Provides {@link Balances}, and a transaction manager unless Boot's will do. */
    abstract Class<?> dataAccess();

    @BeforeAll
    void start() {
        context = redis.boot(dataAccess(), Bank.class);
        locks = context.getBean(RedisLockOperations.class);
        transactions = context.getBean(TransactionTemplate.class);
        bank = context.getBean(Bank.class);
        jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("create table account (id varchar primary key, balance bigint)");
    }

    @BeforeEach
    void openAccount() {
        id = UUID.randomUUID().toString();
        jdbc.update("insert into account values (?, 0)", id);
    }

    @AfterEach
    void theLockIsFree() {
        assertThat(redis.isHeld(id)).isFalse();
    }

    @Test
    void theAnnotationBesideTransactionalLosesNoCredit() throws Exception {
        assertFiftyCredits(i -> bank.creditLocked(id));
    }

    @Test
    void aLockInsideAnOuterTransactionLosesNoCredit() throws Exception {
        assertFiftyCredits(i -> inTransaction(() -> patient(i).run(lease -> bank.credit(id))));
    }

    @Test
    void aTransactionalBeanCalledFromAScopeLosesNoCredit() throws Exception {
        assertFiftyCredits(i -> patient(i).run(lease -> bank.credit(id)));
    }

    @Test
    void theBarePairInsideATransactionLosesNoCredit() throws Exception {
        assertFiftyCredits(i -> inTransaction(() -> {
            String requestId = UUID.randomUUID().toString();
            TestRedis.eventually(() -> locks.tryLock(id, requestId, TestRedis.PATIENCE));
            bank.credit(id);
            assertThat(locks.unlock(id, requestId)).isTrue();
        }));
    }

    @Test
    void theBareUnlockTakesEffectAtTheEndAndItsTransactionCanLockAgain() {
        inTransaction(() -> {
            assertThat(locks.tryLock(id, "first", TestRedis.PATIENCE)).isTrue();
            assertThat(locks.tryLock(id, "second", TestRedis.PATIENCE)).isFalse();
            assertThat(locks.unlock(id, "second")).isFalse();
            assertThat(locks.unlock(id, "first")).isTrue();
            assertThat(locks.unlock(id, "first")).isFalse();
            assertThat(locks.renew(id, "first", TestRedis.PATIENCE)).isFalse();
            assertThat(redis.rival().tryLock(id, "rival", TestRedis.PATIENCE)).isFalse();
            assertThat(locks.tryLock(id, "second", TestRedis.PATIENCE)).isTrue();
        });
        assertThat(redis.server().command("GET", "lock:" + id)).isEqualTo("second");

        transactions.executeWithoutResult(status -> {
            assertThat(locks.unlock(id, "second")).isTrue();
            assertThat(redis.isHeld(id)).isTrue();
            status.setRollbackOnly();
        });
    }

    @Test
    void aLockIsHeldUntilTheTransactionOfAnOuterManagerHasEnded() {
        DataSource auditDatabase = new DriverManagerDataSource("jdbc:h2:mem:");
        TransactionTemplate audit = new TransactionTemplate(new DataSourceTransactionManager(auditDatabase));
        List<Runnable> forms = List.of(() -> bank.creditLocked(id), () -> {
            assertThat(locks.tryLock(id, "mine", TestRedis.PATIENCE)).isTrue();
            assertThat(locks.unlock(id, "mine")).isTrue();
        });

        for (Runnable form : forms) {
            inTransaction(() -> {
                audit.executeWithoutResult(status -> inTransaction(form));
                assertThat(redis.isHeld(id)).isTrue();
            });
            assertThat(redis.isHeld(id)).isFalse();
        }
    }

    @Test
    void aLostLockViewStopsTheCommitOfItsOwnWorkAndOfNoLaterTask() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        try {
            Runnable lockAndLose = () -> {
                brief().asJavaLock().lock();
                redis.lose(locks.currentLease(id).orElseThrow());
            };
            pool.submit(() -> assertLost(false, () -> {
                        lockAndLose.run();
                        bank.credit(id);
                    }))
                    .get();

            pool.submit(lockAndLose).get();
            pool.submit(() -> bank.credit(id)).get();
            pool.submit(lockAndLose).get();
            pool.submit(() -> bank.creditLocked(id)).get();
        } finally {
            pool.shutdown();
        }
        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void everyFormOfReleaseWaitsForTheCommit() {
        List<Runnable> forms = List.of(
                () -> bank.creditLocked(id),
                () -> locks.run(id, lease -> {}),
                () -> locks.acquire(id).close(),
                () -> locks.lockAll(List.of(id, "other")).run(lease -> {}),
                () -> locks.readLock(id).run(lease -> {}),
                () -> locks.lock(id)
                        .executeStage(lease -> CompletableFuture.completedFuture(1))
                        .join(),
                () -> {
                    var lock = locks.lock(id).asJavaLock();
                    lock.lock();
                    try {
                        bank.credit(id);
                    } finally {
                        lock.unlock();
                    }
                });
        for (Runnable form : forms) {
            inTransaction(() -> {
                form.run();
                assertThat(redis.rival().tryAcquire(id)).isEmpty();
            });
            assertThat(redis.isHeld(id)).isFalse();
        }
    }

    @Test
    void aRollbackReleasesItOnlyAtTheEnd() {
        transactions.executeWithoutResult(status -> {
            assertThatThrownBy(() -> bank.creditThen(id, () -> {
                        throw new ArithmeticException();
                    }))
                    .isInstanceOf(ArithmeticException.class);
            assertThat(redis.isHeld(id)).isTrue();
            status.setRollbackOnly();
        });

        assertThat(balance()).isZero();
    }

    @Test
    void theTransactionTakesItsLockAgain() {
        inTransaction(() -> {
            bank.creditThen(id, () -> {});
            bank.creditThen(id, () -> {});
            locks.tryAcquire(id).orElseThrow().close();
        });

        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void anInnerTransactionTakesTheOutersLockAndLeavesItHeld() {
        inTransaction(() -> {
            locks.run(id, lease -> {});
            bank.creditApart(id);
            assertThat(redis.isHeld(id)).isTrue();
        });

        assertThat(balance()).isEqualTo(1);
    }

    @Test
    void aLockTakenInsideAnInnerTransactionEndsWithIt() {
        TransactionTemplate inner = new TransactionTemplate(transactions.getTransactionManager());
        inner.setPropagationBehavior(TransactionTemplate.PROPAGATION_REQUIRES_NEW);

        inTransaction(() -> {
            inner.executeWithoutResult(status -> bank.creditLocked(id));
            assertThat(redis.isHeld(id)).isFalse();
        });

        assertThat(balance()).isEqualTo(1);
    }

    @Test
    void anAfterCommitListenerFindsItHeldAndTakesItAgain() {
        List<Boolean> held = new ArrayList<>();

        inTransaction(() -> {
            bank.creditLocked(id);
            context.publishEvent(new Bank.AfterCommit(() -> {
                held.add(redis.isHeld(id));
                bank.creditApart(id);
            }));
        });

        assertThat(held).containsExactly(true);
        assertThat(balance()).isEqualTo(2);
    }

    @Test
    void anAfterCommitListenerReleasesALockOfItsOwn() {
        inTransaction(() -> context.publishEvent(new Bank.AfterCommit(() -> bank.creditApart(id))));

        assertThat(balance()).isEqualTo(1);
    }

    @Test
    void withoutHoldUntilCommitAndForASemaphoreTheReleaseIsImmediate() {
        inTransaction(() -> {
            bank.creditBriefly(id);
            assertThat(redis.isHeld(id)).isFalse();
            locks.semaphore(id, 2).run(lease -> {});
            assertThat(redis.isHeld(id)).isFalse();
        });
    }

    @Test
    void aLossRollsBackTheAnnotatedMethodsTransaction() {
        assertLost(false, () -> bank.creditThen(id, this::loseQuietly));
    }

    @Test
    void aLossRollsBackATransactionThatBeginsInsideAScope() {
        assertLost(
                false,
                () -> brief().run(lease -> {
                    redis.lose(lease);
                    bank.credit(id);
                }));
    }

    @Test
    void aLossAfterTheScopeRollsBackTheOuterTransaction() {
        assertLost(
                false,
                () -> inTransaction(() -> {
                    bank.creditThen(id, () -> {});
                    loseQuietly();
                }));
    }

    @Test
    void catchingTheLossDoesNotLetTheOuterTransactionCommit() {
        assertLost(
                false,
                () -> inTransaction(() -> assertThatThrownBy(() -> brief().run(lease -> {
                            bank.credit(id);
                            redis.lose(lease);
                        }))
                        .isInstanceOf(LockLostException.class)));
    }

    @Test
    void aLossAfterTheCommitSaysThatTheWorkStands() {
        assertLost(
                true,
                () -> brief().run(lease -> {
                    bank.credit(id);
                    redis.lose(lease);
                }));
    }

    /** Reads a balance of 0, lets another thread credit it, and returns what the transaction then reads under the lock. */
    long readAgainUnderTheLock(TransactionTemplate outer) {
        Balances balances = context.getBean(Balances.class);
        long seen = outer.execute(status -> {
            assertThat(balances.read(id)).isZero();
            CompletableFuture.runAsync(() -> bank.creditLocked(id)).join();
            return locks.execute(id, lease -> balances.read(id));
        });
        assertThat(balance()).isEqualTo(1);
        return seen;
    }

    private void assertLost(boolean workStands, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOfSatisfying(LockLostException.class, e -> {
            assertThat(e.workCompleted()).isEqualTo(workStands);
            assertThat(e instanceof LockLostAfterWorkException).isEqualTo(workStands);
        });
        assertThat(balance()).isEqualTo(workStands ? 1 : 0);
    }

    private void assertFiftyCredits(IntConsumer credit) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(50);
        try {
            List<Callable<Object>> calls = IntStream.range(0, 50)
                    .mapToObj(i -> Executors.callable(() -> credit.accept(i)))
                    .toList();
            for (Future<Object> call : callers.invokeAll(calls)) {
                call.get();
            }
        } finally {
            callers.shutdown();
        }
        assertThat(balance()).isEqualTo(50);
    }

    private RedisLock patient(int caller) {
        return (caller % 2 == 0 ? locks : redis.rival()).lock(id).waitUpTo(TestRedis.PATIENCE);
    }

    private RedisLock brief() {
        return locks.lock(id).ttl(Duration.ofSeconds(2));
    }

    /** Loses the lock that this thread has, and throws nothing: only the commit can fail the transaction. */
    private void loseQuietly() {
        Monitor monitor = Engine.monitorOf(context.getBean(RedisLockTemplate.class));
        long losses = monitor.losses();
        redis.server().command("DEL", "lock:" + id);
        TestRedis.eventually(() -> monitor.losses() > losses);
    }

    void inTransaction(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    private long balance() {
        return jdbc.queryForObject("select balance from account where id = ?", Long.class, id);
    }
}
