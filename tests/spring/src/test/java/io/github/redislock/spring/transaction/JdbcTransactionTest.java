package io.github.redislock.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcTransactionTest extends TransactionContract {

    @Override
    Class<?> dataAccess() {
        return JdbcBalances.class;
    }

    @Test
    void aSnapshotFromBeforeTheLockIsStale() {
        TransactionTemplate repeatable = new TransactionTemplate(transactions.getTransactionManager());
        repeatable.setIsolationLevel(TransactionTemplate.ISOLATION_REPEATABLE_READ);

        assertThat(readAgainUnderTheLock(repeatable)).isZero();
    }

    @Test
    void tenThousandLocksOfOneTransactionAreReleasedTogether() {
        List<String> names =
                IntStream.range(0, 10_000).mapToObj(i -> "row:" + i).toList();

        inTransaction(() -> {
            names.forEach(name -> locks.run(name, lease -> {}));
            assertThat(redis.keys("lock:row:*")).hasSize(10_000);
            redis.server().command("CONFIG", "RESETSTAT");
        });

        // One round trip for each would make Redis read from the socket 10,000 times.
        assertThat(Long.parseLong(redis.server().info("total_reads_processed"))).isLessThan(2_000);
        TestRedis.eventually(() -> redis.keys("lock:row:*").isEmpty());
    }

    record JdbcBalances(JdbcTemplate jdbc) implements Balances {

        @Override
        public long read(String id) {
            return jdbc.queryForObject("select balance from account where id = ?", Long.class, id);
        }

        @Override
        public void write(String id, long balance) {
            jdbc.update("update account set balance = ? where id = ?", balance, id);
        }
    }
}
