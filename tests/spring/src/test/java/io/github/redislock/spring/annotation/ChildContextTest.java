package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

class ChildContextTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static ConfigurableApplicationContext parent;

    @BeforeAll
    static void start() {
        parent = redis.boot(Map.of("redis-lock.key-prefix", "parent:"), Work.class);
    }

    @Test
    void aChildWithItsOwnPrefixUsesIt() {
        try (ConfigurableApplicationContext child = child("--redis-lock.key-prefix=child:")) {
            assertThat(child.getBean(Work.class).keys()).containsExactly("child:a");
            List<String> keys = child.getBean(RedisLockOperations.class).execute("b", lease -> redis.keys("*"));
            assertThat(keys).containsExactly("child:b");
        }
        assertThat(parent.getBean(Work.class).keys()).containsExactly("parent:a");
    }

    @Test
    void anyOtherChildReentersItsParentsLocks() {
        try (ConfigurableApplicationContext child = child()) {
            List<String> keys = parent.getBean(RedisLockOperations.class)
                    .execute("a", lease -> child.getBean(Work.class).keys());

            assertThat(keys).containsExactly("parent:a");
        }
    }

    private static ConfigurableApplicationContext child(String... arguments) {
        return new SpringApplicationBuilder(Child.class, Work.class)
                .parent(parent)
                .web(WebApplicationType.NONE)
                .run(arguments);
    }

    @EnableAutoConfiguration
    static class Child {}

    static class Work {
        @RedisLocked(name = "a", waitUpTo = "0")
        List<String> keys() {
            return redis.keys("*");
        }
    }
}
