package io.github.redislock.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

/** MySQL and MariaDB, whose default isolation keeps the snapshot of a transaction's first query. */
abstract class SnapshotContract extends DefaultsContract {

    SnapshotContract(Database database) {
        super(database);
    }

    @Test
    void theRefusalNeedsNoRivalAndGivesTheWaysOut() {
        List<Runnable> forms = List.of(
                () -> app.credits.byId(id),
                () -> app.locks.lockAll(List.of("a", "b")).tryAcquire(),
                () -> app.locks.tryLock("a", "id", Duration.ofMinutes(1)));
        for (Runnable form : forms) {
            app.inTransaction(() -> {
                app.accounts.count();
                assertThatThrownBy(form::run)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContainingAll(
                                "lock first", "READ COMMITTED", "commit-guard", "FOR UPDATE", "currentReads");
                assertThat(app.balance(id)).isZero();
            });
        }
        assertThat(fleet.redis.command("DBSIZE")).isEqualTo(0L);
    }

    @Test
    void aJdbcTransactionIsRefusedToo() {
        DataSource lazy = new LazyConnectionDataSourceProxy(app.context.getBean(DataSource.class));

        new TransactionTemplate(new DataSourceTransactionManager(lazy)).executeWithoutResult(status -> {
            new JdbcTemplate(lazy).queryForList("select * from account where id = ?", id);
            assertThatThrownBy(() -> app.locks.acquire("any")).hasMessageContaining("lock first");
        });
    }

    @Test
    void readCommittedAndCurrentReadsAreWaysOut() {
        readCommitted().executeWithoutResult(status -> {
            app.balance(id);
            creditElsewhere();
            app.credits.byId(id);
        });
        app.inTransaction(() -> {
            app.balance(id);
            creditElsewhere();
            app.locks.lock("account:" + id).currentReads(true).run(lease -> {
                long balance =
                        app.jdbc.queryForObject("select balance from account where id = ? for update", Long.class, id);
                app.jdbc.update("update account set balance = ? where id = ?", balance + 1, id);
            });
        });
        assertThat(app.balance(id)).isEqualTo(4);
    }

    @Test
    void whatCannotLoseAnUpdateIsNotRefused() {
        app.inTransaction(() -> app.locks.run("outer", lease -> {
            app.credits.byId(id);
            app.credits.byId(id);
            app.locks.readLock("read").run(Lease::ensureHeld);
            app.locks.semaphore("pool", 2).run(Lease::ensureHeld);
            app.locks.lock("brief").holdUntilCommit(false).run(Lease::ensureHeld);
        }));
        TransactionTemplate readOnly = new TransactionTemplate(app.transactions.getTransactionManager());
        readOnly.setReadOnly(true);
        readOnly.executeWithoutResult(status -> {
            assertThat(app.balance(id)).isEqualTo(2);
            app.locks.run("any", Lease::ensureHeld);
        });
    }
}
