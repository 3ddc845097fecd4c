package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;

/** Runs the example of {@code docs/getting-started.md}. */
@Import(Accounts.class)
@TestPropertySource(properties = "spring.sql.init.schema-locations=classpath:getting-started.sql")
class GettingStartedTest {

    @Nested
    @SpringBootTest
    @AutoConfigureRedisLock
    class AccountsTest {

        @Test
        void noCreditIsLost(@Autowired Accounts accounts, @Autowired InMemoryRedisLocks locks) {
            IntStream.range(0, 100).parallel().forEach(i -> accounts.credit(7, 1));

            assertThat(accounts.balance(7)).isEqualTo(100);
            assertThat(locks.taken()).containsOnly("account:7");
        }
    }
}
