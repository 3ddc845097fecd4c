package io.github.redislock.deployment;

import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The connection factory that Boot makes of {@code spring.data.redis} properties. */
final class BootApplication implements AutoCloseable {
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    /** Each property is {@code key=value}, and a key that does not start with "spring." is under spring.data.redis. */
    BootApplication(String... properties) {
        TestPropertyValues.of(Stream.of(properties).map(p -> p.startsWith("spring.") ? p : "spring.data.redis." + p))
                .applyTo(context);
        context.register(SslAutoConfiguration.class, DataRedisAutoConfiguration.class);
        context.refresh();
    }

    RedisConnectionFactory factory() {
        return context.getBean(RedisConnectionFactory.class);
    }

    @Override
    public void close() {
        context.close();
    }
}
