package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.github.redislock.RedisLocked;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.spring.TestRedis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import reactor.core.publisher.Mono;

@SpringBootTest(classes = {MockitoTest.Application.class, MockitoTest.Accounts.class})
@DirtiesContext
class MockitoTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    @MockitoSpyBean
    Accounts accounts;

    @DynamicPropertySource
    static void useRedis(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.host", () -> RedisServer.HOST);
        properties.add("spring.data.redis.port", () -> redis.server().port());
    }

    @Test
    void aSpyIsStubbedWithMatchersAndStaysLocked() {
        when(accounts.credit(anyString())).thenAnswer(call -> redis.isHeld("account:a") ? "locked" : "unlocked");
        assertThat(accounts.credit("a")).isEqualTo("locked");

        doReturn("stubbed").when(accounts).credit(any());
        assertThat(accounts.credit("b")).isEqualTo("stubbed");
        verify(accounts).credit("b");
    }

    @Test
    void stubbingTakesNoLock() {
        doReturn(Mono.just("stubbed")).when(accounts).close(anyLong());

        assertThat(accounts.close(0).block()).isEqualTo("stubbed");
    }

    @Test
    void aSpyStillRefusesANullKey() {
        assertThatIllegalArgumentException().isThrownBy(() -> accounts.credit(null));
    }

    @EnableAutoConfiguration
    static class Application {}

    static class Accounts {
        @RedisLocked(name = "account", key = "#id")
        public String credit(String id) {
            return "real";
        }

        @RedisLocked(name = "closing", key = "#id", holdAtLeast = "1m")
        public Mono<String> close(long id) {
            return Mono.just("real");
        }
    }
}
