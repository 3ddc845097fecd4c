package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.test.AutoConfigureRedisLockTest.Accounts;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The double replaces the templates that an application declares itself. */
class OwnTemplateTest {

    @Nested
    @SpringBootTest
    @Import({TwoTemplates.class, Accounts.class})
    @AutoConfigureRedisLock
    class InAWholeApplication {

        @Test
        void eachIsReplacedAndKeepsItsRole(
                @Autowired Accounts accounts,
                @Autowired InMemoryRedisLocks primary,
                @Autowired @Qualifier("jobs") RedisLockTemplate jobs) {
            accounts.credit(7);

            assertThat(primary.taken()).containsExactly("account:7");
            assertThat(jobs).isInstanceOf(InMemoryRedisLocks.class).isNotSameAs(primary);
        }
    }

    @Nested
    @WebMvcTest
    @Import({DeclaredAsTheInterface.class, Accounts.class})
    @AutoConfigureRedisLock
    class InASliceWithNoConnectionFactory {

        @Test
        void itIsReplaced(@Autowired Accounts accounts, @Autowired InMemoryRedisLocks locks) {
            accounts.credit(7);

            assertThat(locks.taken()).containsExactly("account:7");
        }
    }

    static class TwoTemplates {
        @Bean
        @Primary
        RedisLockTemplate locks(RedisConnectionFactory factory) {
            throw new AssertionError("The application's template was created");
        }

        @Bean
        @Qualifier("jobs")
        RedisLockTemplate otherLocks(RedisConnectionFactory factory) {
            throw new AssertionError("The application's template was created");
        }
    }

    static class DeclaredAsTheInterface {
        @Bean
        RedisLockOperations locks(RedisConnectionFactory factory) {
            throw new AssertionError("The application's template was created");
        }
    }
}
