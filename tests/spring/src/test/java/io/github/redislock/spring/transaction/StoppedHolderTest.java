package io.github.redislock.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class StoppedHolderTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    @Test
    void theDatabaseRejectsTheWriteOfAHolderThatWasStoppedPastItsLease(@TempDir Path directory) {
        // The processes open the file in turn, one statement at a time.
        String url = "jdbc:h2:file:" + directory.resolve("items");
        JdbcClient jdbc = open(url);
        jdbc.sql("create table item (id bigint primary key, title varchar, fence bigint) as select 1, 'first', 0")
                .update();

        try (ChildJvm holder =
                ChildJvm.start(Holder.class, String.valueOf(redis.server().port()), url)) {
            long staleToken = Long.parseLong(holder.awaitLine("token ").substring(6));
            holder.freeze();

            RedisLockOperations locks = redis.rival();
            try (Lease lease = locks.lock("item:1").fenced().acquire()) {
                assertThat(lease.fencingToken()).isGreaterThan(staleToken);
                assertThat(rename(jdbc, lease, 1, "successor")).isEqualTo(1);

                holder.thaw();
                holder.send("go");

                assertThat(holder.awaitLine("held ")).isEqualTo("held false");
                assertThat(holder.awaitLine("rows ")).isEqualTo("rows 0");
                assertThat(holder.awaitLine("ended ")).isEqualTo("ended with a loss");
            }
        }
        assertThat(jdbc.sql("select title from item").query(String.class).single())
                .isEqualTo("successor");
    }

    private static int rename(JdbcClient jdbc, Lease lease, long id, String title) {
        int rows = jdbc.sql("update item set title = :title, fence = :token where id = :id and fence <= :token")
                .param("id", id)
                .param("title", title)
                .param("token", lease.fencingToken())
                .update();
        return rows;
    }

    private static JdbcClient open(String url) {
        return JdbcClient.create(new DriverManagerDataSource(url));
    }

    static final class Holder {
        private Holder() {}

        public static void main(String[] args) throws IOException {
            RedisLockOperations locks = new RedisLockTemplate(TestRedis.connect(Integer.parseInt(args[0])));
            try {
                locks.lock("item:1").ttl(Duration.ofSeconds(1)).fenced().run(lease -> {
                    System.out.println("token " + lease.fencingToken());
                    System.in.read();
                    System.out.println("held " + lease.isHeld());
                    System.out.println("rows " + rename(open(args[1]), lease, 1, "stale"));
                });
                System.out.println("ended quietly");
            } catch (LockLostException e) {
                System.out.println("ended with a loss");
            }
        }
    }
}
