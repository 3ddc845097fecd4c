package io.github.redislock.database.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.DatabaseServer;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The commit guard's fault run: two processes keep a ledger on PostgreSQL while Redis loses their locks. */
@Tag("wide")
class LedgerRunTest {
    private static final int FAULTS = Integer.getInteger("ledger.faults", 25);
    private static final long SEED = Long.getLong("seed", 1);
    private static final List<RedisFault> KINDS = List.of(RedisFault.values());
    private static final String POSTINGS = "select count(*) from posting";
    private static final String LOST = "select (select count(*) from posting) - sum(balance) from account";
    private static final String UNBALANCED =
            "select count(*) from account a where balance <> (select count(*) from posting where account_id = a.id)";

    private record Result(int faults, long postings, long acknowledged, long rolledBack, long lost, long unbalanced) {}

    @Test
    void withTheGuardTheLedgerBalances() throws Exception {
        Result result = run(true);

        assertThat(result.unbalanced()).isZero();
        assertThat(result.postings()).isEqualTo(result.acknowledged());
        assertThat(result.rolledBack()).isPositive();
    }

    @Test
    void withoutItUpdatesAreLost() throws Exception {
        assertThat(run(false).lost()).isPositive();
    }

    private static Result run(boolean guard) throws Exception {
        String[] quickSync = {
            "--repl-diskless-sync", "yes", "--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb"
        };
        try (DatabaseServer database = DatabaseServer.postgres();
                RedisServer primary = RedisServer.start(quickSync);
                RedisServer replica = RedisServer.start(quickSync);
                ChildJvm a = teller(SEED, guard, database, primary);
                ChildJvm b = teller(SEED + 1, guard, database, primary)) {
            JdbcTemplate jdbc = new JdbcTemplate(
                    new DriverManagerDataSource(database.url(), DatabaseServer.USER, database.password()));
            Random random = new Random(SEED);
            int faults = 0;
            // Whether a fault loses an update is up to timing, so a short run without the guard goes on until one does.
            for (; faults < FAULTS || (!guard && faults < 500 && count(jdbc, LOST) == 0); faults++) {
                long before = count(jdbc, POSTINGS);
                await("postings resume")
                        .pollInterval(Duration.ofMillis(20))
                        .atMost(Duration.ofMinutes(1))
                        .until(() -> count(jdbc, POSTINGS) > before + 2);
                KINDS.get(faults % KINDS.size()).strike(primary, replica, random.nextBoolean() ? a : b);
            }
            long acknowledged = 0;
            long rolledBack = 0;
            for (ChildJvm teller : List.of(a, b)) {
                teller.send("stop");
                String[] counts = teller.awaitLine("done ").split(" ", -1);
                acknowledged += Long.parseLong(counts[1]);
                rolledBack += Long.parseLong(counts[2]);
            }
            Result result = new Result(
                    faults,
                    count(jdbc, POSTINGS),
                    acknowledged,
                    rolledBack,
                    count(jdbc, LOST),
                    count(jdbc, UNBALANCED));
            System.out.println("Commit guard " + (guard ? "on: " : "off: ") + result);
            return result;
        }
    }

    private static ChildJvm teller(long seed, boolean guard, DatabaseServer database, RedisServer redis) {
        Stream<String> properties = Stream.concat(
                database.properties().stream(),
                Stream.of(
                        "spring.jpa.hibernate.ddl-auto=update",
                        "spring.data.redis.host=" + RedisServer.HOST,
                        "spring.data.redis.port=" + redis.port(),
                        "redis-lock.ttl=" + RedisFault.TTL.toMillis() + "ms",
                        "redis-lock.retry.interval=10ms",
                        "redis-lock.replica-ack=off",
                        "redis-lock.commit-guard.enabled=" + guard,
                        "redis-lock.commit-guard.initialize-schema=always",
                        // So short that rows are cleaned during the run.
                        "redis-lock.commit-guard.cleanup-interval=100ms"));
        ChildJvm teller = ChildJvm.start(
                Teller.class,
                Stream.concat(Stream.of(Long.toString(seed)), properties.map(property -> "--" + property))
                        .toArray(String[]::new));
        teller.awaitLine("ready", Duration.ofMinutes(3));
        return teller;
    }

    private static long count(JdbcTemplate jdbc, String query) {
        return jdbc.queryForObject(query, Long.class);
    }
}
