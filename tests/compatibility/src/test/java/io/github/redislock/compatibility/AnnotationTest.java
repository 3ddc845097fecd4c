package io.github.redislock.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.cache.LockingCacheManager;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.leader.LeaderElection;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** The features that build on Spring's expressions, scheduling, caching and web support. */
class AnnotationTest {
    private static RedisServer redis;
    private static ConfigurableApplicationContext context;
    private static Shop shop;

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        context = new SpringApplicationBuilder(Application.class, Shop.class)
                .run(
                        "--spring.data.redis.url=redis://" + redis.address(),
                        "--server.address=" + RedisServer.HOST,
                        "--server.port=0");
        shop = context.getBean(Shop.class);
    }

    @AfterAll
    static void stop() {
        context.close();
        redis.close();
    }

    @Test
    void anUnstableKeyIsRefused() {
        assertThat(shop.keys(7)).hasToString("[lock:order:7]");
        assertThatIllegalArgumentException().isThrownBy(() -> shop.keys(new Object()));
        assertThatIllegalArgumentException().isThrownBy(() -> shop.keys(Set.of(1, 2)));
    }

    @Test
    void aTickRunsOnce() {
        assertThat(shop.leapDay()).isEqualTo("ran");
        assertThat(shop.leapDay()).isNull();
        assertThat(shop.hourly()).isEqualTo("ran");
        assertThat(shop.hourly()).isNull();
    }

    @Test
    void aSkippedRequestGets409() {
        String port = context.getEnvironment().getProperty("local.server.port");
        try (Lease held = context.getBean(RedisLockOperations.class).acquire("webhook")) {
            HttpStatusCode status = RestClient.create("http://" + RedisServer.HOST + ":" + port)
                    .post()
                    .uri("/webhook")
                    .exchange((request, response) -> response.getStatusCode());

            assertThat(status.value()).isEqualTo(409);
        }
    }

    @Test
    void aCacheEntryIsLoadedUnderItsLockAndStoredBeforeTheRelease() {
        AtomicInteger loads = new AtomicInteger();

        assertThat(shop.price("a", loads)).isEqualTo(1L);
        assertThat(redis.command("EXISTS", "prices::a")).isEqualTo(1L);
        shop.price("a", loads);
        assertThat(loads).hasValue(1);
    }

    @Test
    void aLeaderIsElected() {
        Awaitility.await().until(context.getBean(LeaderElection.class)::isLeader);

        assertThat(redis.command("EXISTS", "lock:relay")).isEqualTo(1L);
    }

    @EnableAutoConfiguration
    @EnableCaching
    static class Application {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory factory, RedisLockOperations locks) {
            return new LockingCacheManager(RedisCacheManager.create(factory), locks);
        }

        @Bean
        LeaderElection leader(RedisLockOperations locks) {
            return new LeaderElection(locks.lock("relay"));
        }
    }

    @RestController
    static class Shop {
        @RedisLocked(key = "'order:' + #order")
        public Object keys(Object order) {
            return redis.command("KEYS", "lock:order:*");
        }

        @Scheduled(cron = "0 0 0 29 2 *")
        @RedisLocked(name = "leapDay", oncePerTick = true)
        public String leapDay() {
            return "ran";
        }

        @Scheduled(fixedRateString = "1h")
        @RedisLocked(name = "hourly", oncePerTick = true)
        public String hourly() {
            return "ran";
        }

        @PostMapping("/webhook")
        @RedisLocked(name = "webhook", skipWhenBusy = true)
        public void webhook() {}

        @Cacheable(cacheNames = "prices", key = "#sku", sync = true)
        public Object price(String sku, AtomicInteger loads) {
            loads.incrementAndGet();
            return redis.command("EXISTS", "lock:cache:prices:" + sku);
        }
    }
}
