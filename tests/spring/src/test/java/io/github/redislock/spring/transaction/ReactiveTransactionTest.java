package io.github.redislock.spring.transaction;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.reactor.ReactorLocks;
import io.github.redislock.spring.TestRedis;
import io.r2dbc.h2.H2ConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Locks and R2DBC transactions on H2. */
class ReactiveTransactionTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final ConnectionFactory CONNECTIONS = H2ConnectionFactory.inMemory("reactive");
    private static final DatabaseClient database = DatabaseClient.create(CONNECTIONS);
    private static ReactiveBank bank;
    private static TransactionalOperator outer;

    private final String id = UUID.randomUUID().toString();
    private final Mono<Boolean> held = Mono.fromSupplier(() -> redis.isHeld(id));

    @BeforeAll
    static void start() {
        ApplicationContext context = redis.start(Transactions.class, ReactiveBank.class);
        bank = context.getBean(ReactiveBank.class);
        outer = TransactionalOperator.create(context.getBean(ReactiveTransactionManager.class));
        await(database.sql("create table account (id varchar primary key, balance bigint)")
                .then());
    }

    @BeforeEach
    void openAccount() {
        await(database.sql("insert into account values (:id, 0)").bind("id", id).then());
    }

    @AfterEach
    void theLockIsFree() {
        eventually(() -> !redis.isHeld(id));
    }

    @Test
    void theAnnotationBesideTransactionalLosesNoCredit() {
        await(Flux.range(0, 50).flatMap(i -> bank.credit(id, Mono.empty())).then());

        assertThat(await(balance(id))).isEqualTo(50);
    }

    @Test
    void aLockInsideAnOuterTransactionLosesNoCredit() {
        Mono<Long> slowCommit = bank.credit(id, Mono.empty()).then(Mono.delay(Duration.ofMillis(3)));

        await(Flux.range(0, 50).flatMap(i -> outer.transactional(slowCommit)).then());

        assertThat(await(balance(id))).isEqualTo(50);
        assertThat(redis.isHeld(id)).isFalse();
    }

    @Test
    void branchesOfOneTransactionTakeItsLockInTurn() {
        Flux<Void> credits = Flux.range(0, 20).flatMap(i -> bank.credit(id, Mono.empty()));

        assertThat(await(outer.transactional(credits.then(held)))).isTrue();

        assertThat(await(balance(id))).isEqualTo(20);
    }

    @Test
    void aLongRunOfUsesDoesNotGrowTheStack() {
        Flux<Integer> uses = Flux.range(0, 5_000).concatMap(i -> bank.impatient(id, Mono.just(i)));

        assertThat(await(outer.transactional(uses.count()))).isEqualTo(5_000);
    }

    @Test
    void aTransactionReentersEachNameThatItKeeps() {
        RedisLockOperations locks = redis.rival();
        Function<RedisLock, Mono<Boolean>> use =
                lock -> ReactorLocks.mono(lock.waitUpTo(Duration.ZERO), lease -> Mono.just(lease.isHeld()));
        Flux<Boolean> uses = Flux.concat(
                use.apply(locks.lockAll(List.of(id, id + "b"))),
                use.apply(locks.lock(id)),
                use.apply(locks.readLock(id + "b")),
                use.apply(locks.lockAll(List.of(id + "b", id + "c"))),
                held);

        assertThat(await(outer.transactional(uses).collectList())).hasSize(5).containsOnly(true);
        assertThat(redis.keys("lock:" + id + "*")).isEmpty();
    }

    @Test
    void aWriteLockAfterTheTransactionsReadLockIsRefused() {
        Mono<Integer> upgrade = ReactorLocks.mono(redis.rival().readLock(id), lease -> Mono.just(1))
                .then(ReactorLocks.mono(redis.rival().lock(id), lease -> Mono.just(2)));

        assertThatThrownBy(() -> await(outer.transactional(upgrade)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("read lock");
    }

    @Test
    void aLockIsHeldUntilTheTransactionOfAnOuterManagerHasEnded() {
        TransactionalOperator audit =
                TransactionalOperator.create(new R2dbcTransactionManager(H2ConnectionFactory.inMemory("audit")));
        Mono<Boolean> heldAfterAudit = audit.transactional(bank.credit(id, Mono.empty()))
                .then(Mono.delay(Duration.ofMillis(50)))
                .then(held);

        Mono<Boolean> reentered = heldAfterAudit.flatMap(wasHeld -> bank.impatient(id, Mono.just(wasHeld)));

        assertThat(await(outer.transactional(reentered))).isTrue();
    }

    @Test
    void aUseNestedInAnotherIsBusy() {
        Mono<Void> nested = bank.credit(id, bank.impatient(id, Mono.empty()));

        assertThatThrownBy(() -> await(outer.transactional(nested))).isInstanceOf(LockBusyException.class);
        assertThat(await(balance(id))).isZero();
    }

    @Test
    void aLockThatWasBusyCanBeTakenLaterInTheTransaction() {
        Lease rivals = redis.rival().acquire(id);
        Mono<String> retried = bank.impatient(id, Mono.just("ran"))
                .doOnError(LockBusyException.class, e -> rivals.close())
                .retry(1);

        assertThat(await(outer.transactional(retried))).isEqualTo("ran");
    }

    @Test
    void aCancelledTransactionReleases() {
        AtomicBoolean credited = new AtomicBoolean();
        Disposable call = outer.transactional(bank.credit(id, Mono.empty())
                        .doOnSuccess(nothing -> credited.set(true))
                        .then(Mono.never()))
                .subscribe();
        eventually(credited::get);

        call.dispose();

        eventually(() -> !redis.isHeld(id));
        assertThat(await(balance(id))).isZero();
    }

    @Test
    void withoutHoldUntilCommitTheReleaseIsImmediate() {
        assertThat(await(outer.transactional(bank.briefly(id).then(held)))).isFalse();
    }

    @Test
    void aRetryGetsATransactionOfItsOwn() {
        Mono<Void> failing = bank.credit(id, Mono.error(new ArithmeticException()));

        assertThatThrownBy(() -> await(failing.retry(2))).isInstanceOf(ArithmeticException.class);
        assertThat(await(balance(id))).isZero();
    }

    @Test
    void aLossRollsBackTheAnnotatedMethodsTransaction() {
        assertRolledBack(bank.credit(id, delete().then(Mono.never())));
    }

    @Test
    void aLossAfterTheWorkRollsBackTheOuterTransaction() {
        CompletableFuture<Void> lost = new CompletableFuture<>();
        Mono<Void> watch = Mono.deferContextual(
                context -> Mono.fromRunnable(() -> context.get(Lease.class).onLost(() -> lost.complete(null))));

        assertRolledBack(
                outer.transactional(bank.credit(id, watch).then(delete()).then(Mono.fromFuture(lost))));
    }

    private void assertRolledBack(Mono<Void> call) {
        assertThatThrownBy(() -> await(call))
                .isInstanceOfSatisfying(
                        LockLostException.class,
                        e -> assertThat(e.workCompleted()).isFalse());
        assertThat(await(balance(id))).isZero();
    }

    private Mono<Void> delete() {
        return Mono.fromRunnable(() -> redis.server().command("DEL", "lock:" + id));
    }

    private static Mono<Long> balance(String id) {
        return database.sql("select balance from account where id = :id")
                .bind("id", id)
                .map(row -> row.get(0, Long.class))
                .one();
    }

    private static <T> T await(Mono<T> mono) {
        return mono.block(PATIENCE);
    }

    @EnableTransactionManagement
    static class Transactions {
        @Bean
        ReactiveTransactionManager transactionManager() {
            return new R2dbcTransactionManager(CONNECTIONS);
        }
    }

    static class ReactiveBank {
        @RedisLocked(key = "#id", ttl = "2s", waitUpTo = "25s")
        @Transactional
        public Mono<Void> credit(String id, Mono<Void> rest) {
            return balance(id)
                    .delayElement(Duration.ofMillis(1))
                    .flatMap(balance -> database.sql("update account set balance = :balance where id = :id")
                            .bind("balance", balance + 1)
                            .bind("id", id)
                            .then())
                    .then(rest);
        }

        @RedisLocked(key = "#id", waitUpTo = "0")
        public <T> Mono<T> impatient(String id, Mono<T> body) {
            return body;
        }

        @RedisLocked(key = "#id", holdUntilCommit = false)
        public Mono<Void> briefly(String id) {
            return Mono.empty();
        }
    }
}
