package io.github.redislock.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.redislock.database.bank.Account;
import io.github.redislock.database.bank.Card;
import io.github.redislock.database.bank.Customer;
import io.github.redislock.database.bank.Posting;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** What must hold on every database with no setting of ours. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DefaultsContract {
    private final Database database;
    Fleet fleet;
    Instance app;
    long id;

    DefaultsContract(Database database) {
        this.database = database;
    }

    @BeforeAll
    void start() {
        fleet = new Fleet(database.properties());
        app = fleet.a;
    }

    @AfterAll
    void stop() {
        fleet.close();
    }

    @BeforeEach
    void openAccount() {
        id = app.openAccount();
    }

    @ParameterizedTest
    @CsvSource({"twice, 2", "find, 1", "query, 1", "argument, 1", "association, 1", "lock-first, 1"})
    void noRequestLosesItsCredit(String way, int credits) throws Exception {
        assertThat(fleet.post("/" + id + "/" + way, 80, 8)).containsOnly(200);
        assertThat(app.balance(id)).isEqualTo(80L * credits);
    }

    @Test
    void waitersDoNotStarveTheHolderOfAConnection() throws Exception {
        assertThat(fleet.post("/" + id + "/unrelated-query", 200, 60)).containsOnly(200);
        assertThat(app.balance(id)).isEqualTo(200);
    }

    @Test
    void aLockAfterItsTransactionHasReadIsSafeOrRefused() throws Exception {
        assertThat(fleet.post("/" + id + "/outer-transaction", 40, 8))
                .containsOnly(database.keepsSnapshot() ? 500 : 200);
        assertThat(app.balance(id)).isEqualTo(database.keepsSnapshot() ? 0 : 40);
    }

    @Test
    void aWaiterInAMethodWithoutATransactionHoldsNoConnection() throws SQLException {
        HikariDataSource pool = app.context.getBean(DataSource.class).unwrap(HikariDataSource.class);
        TransactionTemplate supports = new TransactionTemplate(app.transactions.getTransactionManager());
        supports.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);

        supports.executeWithoutResult(status -> {
            app.balance(id);
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isOne();
            app.locks.run(
                    "any",
                    lease -> assertThat(pool.getHikariPoolMXBean().getActiveConnections())
                            .isZero());
            assertThat(app.balance(id)).isZero();
        });
    }

    @Test
    void aLockDoesNotMakeALazyTransactionFetchItsConnection() throws SQLException {
        HikariDataSource pool = app.context.getBean(DataSource.class).unwrap(HikariDataSource.class);

        new TransactionTemplate(new DataSourceTransactionManager(new LazyConnectionDataSourceProxy(pool)))
                .executeWithoutResult(status -> app.locks.run(
                        "any",
                        lease -> assertThat(pool.getHikariPoolMXBean().getActiveConnections())
                                .isZero()));
    }

    @Test
    void myBatisDoesNotAnswerFromBeforeTheLock() {
        Configuration configuration = new Configuration(
                new Environment("test", new SpringManagedTransactionFactory(), app.context.getBean(DataSource.class)));
        configuration.addMapper(Balances.class);
        Balances balances =
                new SqlSessionTemplate(new SqlSessionFactoryBuilder().build(configuration)).getMapper(Balances.class);

        readCommitted().executeWithoutResult(status -> {
            assertThat(balances.of(id)).isZero();
            creditElsewhere();
            assertThat(balances.of(id)).as("from the session's cache").isZero();
            app.locks.run("account:" + id, lease -> assertThat(balances.of(id)).isOne());
        });
    }

    interface Balances {
        @Select("select balance from account where id = #{id}")
        long of(long id);
    }

    @Test
    void everyKindOfMappingIsUpToDateUnderTheLock() {
        long other = app.openAccount();
        app.inView(() -> {
            Account account = load();
            Posting posting = account.postings.get(0);
            Customer customer = account.customer;
            assertThat(customer.points() + account.tags.size()).isZero();
            app.elsewhere(() -> {
                Account theirs = load();
                theirs.balance = 5;
                theirs.limits.overdraft = 7;
                theirs.postings.get(0).amount = 3;
                Posting.on(theirs);
                theirs.tags.add("gold");
                theirs.customer.earn();
                theirs.customer = app.entities.find(Customer.class, other);
            });

            app.locks.run("account:" + id, lease -> {
                assertThat(List.of(account.balance, account.balanceAtLoad, account.limits.overdraft, posting.amount))
                        .containsExactly(5L, 5L, 7L, 3L);
                assertThat(account.postings).hasSize(2).contains(posting);
                assertThat(account.tags).containsExactly("gold");
                assertThat(account.customer).isSameAs(app.entities.find(Customer.class, other));
                assertThat(customer.points()).isOne();
                app.inTransaction(customer::earn);
            });
        });
        assertThat(app.jdbc.queryForObject("select points from customer where id = ?", Long.class, id))
                .isEqualTo(2);
    }

    @Test
    void aCompositeIdAndTheFarEndOfAOneToOneAreRefreshed() {
        Card.CardId cardId = new Card.CardId("visa", id);
        app.inView(() -> {
            Customer customer = app.entities.find(Customer.class, id);
            app.elsewhere(() -> {
                Card card = new Card();
                card.id = cardId;
                card.customer = app.entities.find(Customer.class, id);
                app.entities.persist(card);
            });
            app.locks.run("any", lease -> assertThat(customer.card.uses).isZero());
            app.elsewhere(() -> app.entities.find(Card.class, cardId).uses++);
            app.locks.run("any", lease -> assertThat(customer.card.uses).isOne());
        });
    }

    @Test
    void whatWasLoadedCanStillBeReadAfterTheSessionHasClosed() {
        List<Account> kept = new ArrayList<>();
        app.inView(() -> {
            kept.add(load());
            assertThat(kept.get(0).tags).isEmpty();
            creditElsewhere();
            app.credits.byId(id);
        });
        assertThat(kept.get(0).tags).isEmpty();
        assertThat(kept.get(0).balance).isEqualTo(2);
    }

    @Test
    void aChangeFromBeforeTheLockIsSavedIfItsRowIsUnchanged() {
        app.inView(() -> {
            Account account = load();
            account.note = "mine";
            account.tags.add("mine");
            app.credits.passed(account);
        });
        app.inTransaction(() -> {
            assertThat(List.of(load().note, load().balance, Set.copyOf(load().tags)))
                    .containsExactly("mine", 1L, Set.of("mine"));
        });
    }

    @Test
    void theDatabasesOwnRoundingAndAValueWithoutEqualsAreNoConflict() {
        app.inView(() -> {
            Account account = app.entities.find(Account.class, app.openAccount());
            app.inTransaction(() -> account.label = new Account.Label("new"));
            account.note = "mine";
            app.credits.passed(account);
            assertThat(app.balance(account.id)).isOne();
        });
    }

    @Test
    void aChangedChildSurvivesTheRefreshOfItsParent() {
        app.inView(() -> {
            Account account = load();
            account.postings.get(0).amount = 9;
            creditElsewhere();
            app.credits.passed(account);
        });
        assertThat(app.balance(id)).isEqualTo(2);
        assertThat(app.jdbc.queryForObject("select amount from posting where account_id = ?", Long.class, id))
                .isEqualTo(9);
    }

    @Test
    void aChangedParentSeesANewChildAndKeepsItsChange() {
        app.inView(() -> {
            Account account = load();
            assertThat(account.postings).hasSize(1);
            account.balance = 10;
            app.elsewhere(() -> Posting.on(load()));
            app.credits.passed(account);
            assertThat(account.postings).hasSize(2);
        });
        assertThat(app.balance(id)).isEqualTo(11);
    }

    @Test
    void aChangeOnBothSidesIsAnErrorThatDropsNeither() {
        List<Consumer<Account>> changes =
                List.of(account -> account.note = "mine", account -> account.tags.add("mine"), app.entities::remove);
        for (Consumer<Account> change : changes) {
            assertThatThrownBy(() -> readCommitted().executeWithoutResult(status -> {
                        change.accept(load());
                        creditElsewhere();
                        app.credits.byId(id);
                    }))
                    .isInstanceOf(OptimisticLockingFailureException.class)
                    .hasMessageContainingAll("Account with id '" + id, "account:" + id);
        }
        assertThat(app.balance(id)).isEqualTo(changes.size());
        assertThat(app.locks.holder("account:" + id)).isEmpty();
    }

    @Test
    void aDeletedRowIsNotFoundAndAChangeToItIsAnError() {
        app.inView(() -> {
            Account account = load();
            app.elsewhere(() -> app.entities.remove(load()));

            app.locks.run("account:" + id, lease -> assertThat(load()).isNull());
            assertThatThrownBy(() -> app.credits.passed(account)).isInstanceOf(OptimisticLockingFailureException.class);
        });
    }

    @Test
    void aLoopOfLocksCostsQueriesInProportion() {
        int count = 1_000;
        long first = openAccounts(count);
        app.inView(() -> {
            List<Account> all = app.accounts.findByIdBetween(first, first + count - 1);
            List<String> statements = Statements.of(() -> {
                for (int i = 0; i < count; i++) {
                    if (i == count / 2) {
                        creditBetween(first + i, first + count - 1);
                    }
                    Account account = all.get(i);
                    app.locks.run("account:" + account.id, lease -> app.inTransaction(() -> account.balance++));
                }
            });
            assertThat(statements.size()).isBetween(count, 4 * count);
            assertThat(statements.stream()
                            .filter(sql -> sql.startsWith("select"))
                            .flatMapToInt(String::chars)
                            .filter(c -> c == '?')
                            .count())
                    .as("rows asked for")
                    .isLessThan(20L * count);
        });
        assertThat(app.jdbc.queryForObject("select sum(balance) from account where id >= ?", Long.class, first))
                .isEqualTo(count + count / 2);
    }

    @Test
    void inALongLoopAStaleEntityThatTheNameDoesNotShowIsNeverWritten() {
        long first = openAccounts(300);
        app.inView(() -> {
            Account account = app.accounts.findByIdBetween(first, first + 299).get(0);
            IntStream.range(0, 16).forEach(i -> app.locks.run("opaque", lease -> {}));
            creditBetween(account.id, account.id);

            assertThatThrownBy(() -> app.locks.run("opaque", lease -> app.inTransaction(() -> account.balance += 10)))
                    .isInstanceOf(OptimisticLockingFailureException.class);
            assertThat(app.balance(account.id)).isOne();
        });
    }

    private long openAccounts(int count) {
        long first = Instance.newId() + 1;
        app.inTransaction(() -> IntStream.range(0, count).forEach(i -> {
            Account account = new Account();
            account.id = Instance.newId();
            app.entities.persist(account);
        }));
        return first;
    }

    private void creditBetween(long first, long last) {
        app.elsewhere(() ->
                app.jdbc.update("update account set balance = balance + 1 where id between ? and ?", first, last));
    }

    Account load() {
        return app.entities.find(Account.class, id);
    }

    void creditElsewhere() {
        creditBetween(id, id);
    }

    TransactionTemplate readCommitted() {
        TransactionTemplate template = new TransactionTemplate(app.transactions.getTransactionManager());
        template.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        return template;
    }
}
