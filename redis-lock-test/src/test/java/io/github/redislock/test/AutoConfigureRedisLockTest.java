package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class AutoConfigureRedisLockTest {

    @Nested
    @WebMvcTest(properties = "redis-lock.retry.timeout=0")
    @Import(Accounts.class)
    @AutoConfigureRedisLock
    class AccountsTest {
        @Autowired
        InMemoryRedisLocks locks;

        @Autowired
        Accounts accounts;

        @Test
        void creditsUnderTheAccountsLock() {
            accounts.credit(7);
            assertThat(locks.taken()).containsExactly("account:7");

            locks.holdElsewhere("account:7");
            assertThatExceptionOfType(LockBusyException.class).isThrownBy(() -> accounts.credit(7));
        }

        @AfterEach
        void reset() {
            locks.reset();
        }
    }

    @Nested
    @WebMvcTest
    @Import(Webhooks.class)
    @AutoConfigureRedisLock
    class WebSlice {

        @Test
        void getsTheUsualAnswers(@Autowired MockMvcTester web, @Autowired InMemoryRedisLocks locks) {
            locks.holdElsewhere("webhook");
            assertThat(web.post().uri("/webhook")).hasStatus(409);

            locks.unavailable(true);
            assertThat(web.post().uri("/webhook")).hasStatus(503);
            locks.reset();
        }
    }

    @Nested
    @SpringBootTest
    @AutoConfigureRedisLock
    class WholeApplication {

        @Test
        void theDoubleIsTheOnlyTemplate(@Autowired List<RedisLockTemplate> templates) {
            assertThat(templates).singleElement().isInstanceOf(InMemoryRedisLocks.class);
        }
    }

    static class Accounts {
        @RedisLocked(name = "account", key = "#id")
        public void credit(long id) {}
    }

    @RestController
    static class Webhooks {
        @PostMapping("/webhook")
        @RedisLocked(name = "webhook", skipWhenBusy = true)
        public void receive() {}
    }

    @SpringBootConfiguration
    @EnableAutoConfiguration
    static class Application {}
}
