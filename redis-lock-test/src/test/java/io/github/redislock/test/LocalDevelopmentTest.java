package io.github.redislock.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.test.AutoConfigureRedisLockTest.Accounts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Starts an application as {@code spring-boot:test-run} does, with a port at which no Redis answers. */
class LocalDevelopmentTest {
    private static ConfigurableApplicationContext running;

    @Test
    void theApplicationRunsOnTheDoubleWithItsMapper() throws IOException {
        try (ServerSocket silent = silentPort()) {
            LocalShop.main(arguments(silent));

            try (ConfigurableApplicationContext context = running) {
                context.getBean(Accounts.class).credit(7);

                assertThat(context.getBean(InMemoryRedisLocks.class).taken()).containsExactly("acme:account:7");
            }
        }
    }

    @Test
    void theJarAloneChangesNothing() throws IOException {
        try (ServerSocket silent = silentPort()) {
            Shop.main(arguments(silent));

            try (ConfigurableApplicationContext context = running) {
                assertThat(context.getBean(RedisLockOperations.class)).isNotInstanceOf(InMemoryRedisLocks.class);
            }
        }
    }

    private static ServerSocket silentPort() throws IOException {
        return new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    }

    private static String[] arguments(ServerSocket redis) {
        return new String[] {
            "--spring.main.web-application-type=none", "--spring.data.redis.port=" + redis.getLocalPort()
        };
    }

    @EnableAutoConfiguration
    @Import(Accounts.class)
    static class Shop {
        public static void main(String[] args) {
            running = SpringApplication.run(Shop.class, args);
        }

        @Bean
        LockNameMapper tenantNames() {
            return name -> "acme:" + name;
        }
    }
}
