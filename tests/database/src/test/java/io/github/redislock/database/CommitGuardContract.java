package io.github.redislock.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.redislock.Lease;
import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.database.bank.Account;
import io.github.redislock.internal.guard.CommitGuard;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions that overlap because Redis has forgotten their lock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CommitGuardContract {
    private static final String ON = "redis-lock.commit-guard.enabled=true";

    private final Database database;
    private Fleet fleet;
    private Instance app;
    private long id;
    private String name;

    CommitGuardContract(Database database) {
        this.database = database;
    }

    @BeforeAll
    void start() {
        String initialize = database == Database.H2 ? "embedded" : "always";
        fleet = new Fleet(database.properties(), ON, "redis-lock.commit-guard.initialize-schema=" + initialize);
        app = fleet.a;
    }

    @AfterAll
    void stop() {
        fleet.close();
    }

    @BeforeEach
    void openAccount() {
        id = app.openAccount();
        name = "account:" + id;
    }

    @Test
    void theLedgerBalancesWhileRedisIsFlushed() throws Exception {
        ScheduledExecutorService flusher = Executors.newSingleThreadScheduledExecutor();
        var unused =
                flusher.scheduleWithFixedDelay(() -> fleet.redis.command("FLUSHALL"), 0, 10, TimeUnit.MILLISECONDS);
        try {
            AtomicInteger committed = new AtomicInteger();
            IntStream.range(0, 8)
                    .mapToObj(i -> i % 2 == 0 ? fleet.a : fleet.b)
                    .map(instance -> CompletableFuture.runAsync(
                            () -> IntStream.range(0, 30).forEach(i -> committed.addAndGet(tryCredit(instance))),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(app.balance(id)).isPositive().isEqualTo(committed.get());
        } finally {
            flusher.shutdown();
            assertThat(flusher.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private int tryCredit(Instance instance) {
        try {
            instance.inView(() -> instance.credits.passed(instance.entities.find(Account.class, id)));
            return 1;
        } catch (LockLostException e) {
            return e.workCompleted() ? 1 : 0;
        }
    }

    @Test
    void itRefusesNothingWhileRedisWorks() throws Exception {
        assertThat(fleet.post("/" + id + "/twice", 80, 8)).containsOnly(200);
        assertThat(app.balance(id)).isEqualTo(160);
    }

    @Test
    void ofTwoThatOverlapOnlyOneCommitsInEveryForm() {
        Map<String, Consumer<Runnable>> forms = new LinkedHashMap<>();
        forms.put("around, on a name with no row", work -> app.locks.run(name, lease -> app.inTransaction(work)));
        forms.put("inside", work -> app.inTransaction(() -> app.locks.run(name, lease -> work.run())));
        forms.put("lockAll", work -> app.locks.lockAll(List.of("x", name, "y")).run(lease -> app.inTransaction(work)));
        forms.put("handle", work -> {
            try (Lease lease = app.locks.acquire(name)) {
                app.inTransaction(work);
            }
        });
        forms.put(
                "bare pair",
                work -> app.inTransaction(() -> {
                    assertThat(app.locks.tryLock(name, "id", Duration.ofMinutes(1)))
                            .isTrue();
                    work.run();
                    app.locks.unlock(name, "id");
                }));
        forms.put("async", work -> {
            try {
                app.locks
                        .lock(name)
                        .executeAsync(lease -> {
                            app.inTransaction(work);
                            return CompletableFuture.completedFuture(true);
                        })
                        .join();
            } catch (CompletionException e) {
                throw (RuntimeException) e.getCause();
            }
        });

        forms.forEach((form, underLock) -> {
            long before = app.balance(id);
            assertRolledBack(() -> underLock.accept(() -> staleCredit(this::rivalCredit)));
            assertThat(app.balance(id)).as(form).isEqualTo(before + 1);
        });
    }

    @Test
    void itCoversAnEntityAndANameOfFourKibibytes() {
        name = "锁".repeat(1365);
        assertRolledBack(() -> app.locks.run(
                name,
                lease -> app.inTransaction(() -> {
                    app.entities.find(Account.class, id).balance += 100;
                    rivalCredit();
                })));
        assertThat(app.balance(id)).isOne();
    }

    @Test
    void aRivalBetweenTheLockAndTheTransactionIsSeen() {
        app.inView(() -> {
            Account account = app.entities.find(Account.class, id);
            assertThatThrownBy(() -> app.locks.run(name, lease -> {
                        rivalCredit();
                        app.inTransaction(() -> account.balance++);
                    }))
                    .isInstanceOf(LockLostAfterWorkException.class);
        });
        assertThat(app.balance(id)).isEqualTo(2);
    }

    @Test
    void namesThatDifferInCaseOrPaddingAreNoRivals() {
        app.locks.run(
                name,
                lease -> app.inTransaction(() -> staleCredit(() -> {
                    for (String other : List.of(name.toUpperCase(Locale.ROOT), name + " ")) {
                        fleet.b.elsewhere(() -> fleet.b.locks.run(other, Lease::ensureHeld));
                    }
                })));
        assertThat(app.balance(id)).isEqualTo(100);
    }

    @Test
    void anOlderSnapshotIsCaughtAndNotRefused() {
        Runnable afterAQuery = () -> app.inTransaction(() -> {
            app.balance(id);
            rivalCredit();
            app.credits.byId(id);
        });
        if (database.keepsSnapshot()) {
            assertRolledBack(afterAQuery);
        } else {
            afterAQuery.run();
        }
        app.inTransaction(() -> {
            app.balance(id);
            app.credits.byId(id);
        });
        assertThat(app.balance(id)).isEqualTo(database.keepsSnapshot() ? 2 : 3);
    }

    @Test
    void aTransactionInsideAnotherIsNoRivalOfIt() {
        TransactionTemplate inner = new TransactionTemplate(app.transactions.getTransactionManager());
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        for (int i = 0; i < 2; i++) {
            app.locks.run(
                    name,
                    lease -> app.inTransaction(() -> {
                        inner.executeWithoutResult(status -> app.credits.byId(id));
                        inner.executeWithoutResult(status -> app.credits.byId(id));
                    }));
        }
        assertThat(app.balance(id)).isEqualTo(4);
    }

    @Test
    void itCostsTwoStatementsAndNoTripToRedis() {
        List<String> many =
                IntStream.range(0, 400).mapToObj(i -> name + ":" + i).toList();
        for (List<String> names : List.of(List.of(name), List.of(name), many, many)) {
            app.locks.lockAll(names).ttl(Duration.ofHours(1)).run(lease -> {
                String scripts = scriptsAndSets();
                assertThat(Statements.of(() -> app.inTransaction(() -> app.locks.run(names.get(0), again -> {}))))
                        .hasSize(2);
                assertThat(scriptsAndSets()).isEqualTo(scripts);
            });
        }
        assertThat(Statements.of(() -> app.inTransaction(() -> {}))).isEmpty();
    }

    @Test
    void itCoversTenThousandNames() {
        List<String> names = Stream.concat(
                        Stream.of(name), IntStream.range(1, 10_000).mapToObj(i -> name + ":" + i))
                .toList();
        RedisLock all = app.locks.lockAll(names).ttl(Duration.ofHours(1));
        all.run(lease -> app.inTransaction(() -> {}));
        assertRolledBack(() -> all.run(lease -> app.inTransaction(() -> staleCredit(this::rivalCredit))));
        app.jdbc.update("delete from redis_lock_guard");
    }

    @Test
    void cleaningEmptiesTheTableAndLetsNoStaleCommitThrough() {
        for (int isolation : List.of(
                TransactionDefinition.ISOLATION_READ_COMMITTED, TransactionDefinition.ISOLATION_REPEATABLE_READ)) {
            TransactionTemplate transactions = new TransactionTemplate(app.transactions.getTransactionManager());
            transactions.setIsolationLevel(isolation);
            long before = app.balance(id);
            assertRolledBack(() -> app.locks
                    .lock(name)
                    .ttl(Duration.ofHours(1))
                    .run(lease -> transactions.executeWithoutResult(status -> {
                        rivalCredit();
                        clean();
                    })));
            assertThat(app.balance(id)).isEqualTo(before + 1);
        }
    }

    @Test
    void emptyingTheTableByHandLetsNoStaleCommitThroughEither() {
        assertRolledBack(() -> app.locks.run(
                name,
                lease -> app.inTransaction(() -> staleCredit(() -> {
                    rivalCredit();
                    app.elsewhere(() -> app.jdbc.update("delete from redis_lock_guard"));
                }))));
        app.credits.byId(id);
        assertThat(app.balance(id)).isEqualTo(2);
    }

    @Test
    void cleaningAnIdleNameDoesNotFailTheTransactionThatHasJustTakenIt() {
        app.credits.byId(id);
        app.jdbc.update("update redis_lock_guard set used_in = 0");
        app.locks.run(
                name,
                lease -> app.inTransaction(() -> staleCredit(() -> app.elsewhere(() ->
                        app.jdbc.update("delete from redis_lock_guard where name_hash not like 'generation%'")))));
        assertThat(app.balance(id)).isEqualTo(101);
    }

    @Test
    void aMissingTableFailsStartUpByName() {
        app.jdbc.execute("alter table redis_lock_guard rename to set_aside");
        try {
            assertThatThrownBy(() -> new Instance(
                            fleet.redis,
                            database.properties(),
                            ON,
                            "spring.jpa.hibernate.ddl-auto=none",
                            "redis-lock.commit-guard.initialize-schema="
                                    + (database == Database.H2 ? "never" : "embedded")))
                    .hasMessageContainingAll(
                            "redis_lock_guard",
                            "transactionManager",
                            "schema-" + database.name().toLowerCase(Locale.ROOT) + ".sql");
        } finally {
            app.jdbc.execute("alter table set_aside rename to redis_lock_guard");
        }
    }

    /** Runs a guard with a short interval until only the generations are left. */
    private void clean() {
        DataSource dataSource = fleet.b.context.getBean(DataSource.class);
        TransactionManager manager = new DataSourceTransactionManager(dataSource);
        try (CommitGuard guard = new CommitGuard(Duration.ofMillis(100), List.of(), (source, script) -> {})) {
            guard.listenerFor("manager", manager);
            guard.start(Map.of("manager", manager));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> fleet.b.jdbc.queryForObject("select count(*) from redis_lock_guard", Long.class) == 2);
        }
    }

    private String scriptsAndSets() {
        return Stream.of("set", "eval", "evalsha", "get")
                .flatMap(command -> String.valueOf(fleet.redis.command("INFO", "commandstats"))
                        .lines()
                        .filter(line -> line.startsWith("cmdstat_" + command + ":")))
                .toList()
                .toString();
    }

    /** Reads the balance, lets something happen, and writes from what it read. */
    private void staleCredit(Runnable meanwhile) {
        long balance = app.balance(id);
        meanwhile.run();
        app.jdbc.update("update account set balance = ? where id = ?", balance + 100, id);
    }

    private void rivalCredit() {
        fleet.redis.command("DEL", "lock:" + name);
        Instance rival = fleet.b;
        rival.elsewhere(() -> rival.locks.run(name, lease -> rival.entities.find(Account.class, id).balance++));
    }

    private static void assertRolledBack(Runnable call) {
        assertThatThrownBy(call::run)
                .isExactlyInstanceOf(LockLostException.class)
                .hasMessageContaining("commit guard");
    }
}
