package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockUnavailableException;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(
        classes = {MockitoTest.Application.class, MockitoTest.Accounts.class},
        properties = "redis-lock.retry.timeout=0")
@MockitoBean(types = LettuceConnectionFactory.class)
@DirtiesContext
class MockedConnectionFactoryTest {

    @Test
    void theApplicationStartsAndItsLocksAreUnavailable(@Autowired MockitoTest.Accounts accounts) {
        assertThatThrownBy(() -> accounts.credit("a")).isInstanceOf(LockUnavailableException.class);
    }
}
