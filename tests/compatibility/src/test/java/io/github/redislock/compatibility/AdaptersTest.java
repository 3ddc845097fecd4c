package io.github.redislock.compatibility;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.integration.IntegrationLockRegistry;
import io.github.redislock.shedlock.ShedLockProvider;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import net.javacrumbs.shedlock.core.LockExtender;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.aggregator.AggregatingMessageHandler;
import org.springframework.integration.aggregator.DefaultAggregatingMessageGroupProcessor;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;

/** The adapters beside each Boot version's Spring Integration. The run with Jedis goes without their libraries. */
class AdaptersTest {

    @Test
    void shedLockAndSpringIntegrationRunOnTheLocks() {
        try (RedisServer redis = RedisServer.start();
                var app = new SpringApplicationBuilder(Application.class, Jobs.class)
                        .web(WebApplicationType.NONE)
                        .run("--spring.data.redis.url=redis://" + redis.address())) {
            app.getBean(Jobs.class).report();
            assertThat((Long) redis.command("TTL", "lock:report")).isBetween(200L, 300L);

            await().until(app.getBean(LockRegistryLeaderInitiator.class).getContext()::isLeader);
            assertThat(redis.command("EXISTS", "lock:leader")).isEqualTo(1L);

            List<Object> keys = new CopyOnWriteArrayList<>();
            QueueChannel released = new QueueChannel();
            var aggregator = new AggregatingMessageHandler(new DefaultAggregatingMessageGroupProcessor());
            aggregator.setLockRegistry(app.getBean(IntegrationLockRegistry.class));
            aggregator.setOutputChannel(released);
            aggregator.setReleaseStrategy(group -> keys.add(redis.command("KEYS", "lock:*-*-*-*-*")));
            aggregator.handleMessage(
                    MessageBuilder.withPayload(1).setCorrelationId("order").build());
            assertThat(released.clear()).hasSize(1);
            assertThat((List<?>) keys.get(0)).hasSize(1);
        }
    }

    @EnableAutoConfiguration
    @EnableSchedulerLock(defaultLockAtMostFor = "1m")
    static class Application {
        @Bean
        LockProvider lockProvider(RedisLockOperations locks) {
            return new ShedLockProvider(locks);
        }

        @Bean
        IntegrationLockRegistry lockRegistry(RedisLockOperations locks) {
            return new IntegrationLockRegistry(locks);
        }

        @Bean
        LockRegistryLeaderInitiator leader(IntegrationLockRegistry registry) {
            return new LockRegistryLeaderInitiator(registry);
        }
    }

    static class Jobs {
        @SchedulerLock(name = "report")
        public void report() {
            LockExtender.extendActiveLock(ofMinutes(10), ofMinutes(5));
        }
    }
}
