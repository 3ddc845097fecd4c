package io.github.redislock.spring.cache;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.cache.LockingCacheManager;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Two instances that share a {@code RedisCacheManager}'s entries. */
class LockingCacheTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final AtomicInteger loads = new AtomicInteger();
    private static volatile Callable<String> source;
    private static List<Prices> instances;

    @BeforeAll
    static void start() {
        Map<String, Object> impatient = Map.of("redis-lock.retry.timeout", "0");
        instances = List.of(
                redis.boot(impatient, Caching.class, Prices.class).getBean(Prices.class),
                redis.boot(impatient, Caching.class, Prices.class).getBean(Prices.class));
    }

    @BeforeEach
    void reset() {
        loads.set(0);
        source = () -> "price";
        redis.server().command("FLUSHALL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "future", "mono", "flux"})
    void aMissingKeyIsLoadedOnce(String form) {
        source = () -> {
            eventually(
                    () -> redis.rival().holder("cache:prices:a").orElseThrow().waiting() > 0);
            return "price";
        };

        assertThat(race(prices -> get(prices, form))).hasSize(12).containsOnly("price");
        assertThat(loads).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "future", "mono", "flux"})
    void aHitTakesNoLock(String form) {
        get(instances.get(0), form);

        try (Lease held = redis.rival().acquire("cache:prices:a")) {
            assertThat(get(instances.get(1), form)).isEqualTo("price");
        }
    }

    @Test
    void callersOutwaitASlowLoad() {
        source = () -> {
            Thread.sleep(2500);
            return "price";
        };
        AtomicInteger callers = new AtomicInteger();

        assertThat(race(prices -> get(prices, callers.incrementAndGet() % 3 == 0 ? "mono" : "plain")))
                .containsOnly("price");
        assertThat(loads).hasValue(1);
    }

    @Test
    void aFailureReachesItsCallerAndTheNextOneLoads() throws Exception {
        source = () -> {
            throw new IOException("down");
        };
        assertThatThrownBy(() -> instances.get(0).price("a")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> get(instances.get(0), "future")).hasRootCauseInstanceOf(IOException.class);

        source = () -> "price";
        assertThat(instances.get(1).price("a")).isEqualTo("price");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "future"})
    void aValueThatWasLoadedIsReturnedThoughTheLockWasLost(String form) {
        source = () -> {
            redis.server().command("FLUSHALL");
            return "price";
        };

        assertThat(get(instances.get(0), form)).isEqualTo("price");
        assertThat(loads).hasValue(1);
    }

    @Test
    void nullsLongKeysAndNestedLoadsWork() throws Exception {
        String key = "x".repeat(5000);
        source = () -> {
            source = () -> null;
            return instances.get(0).price(key);
        };

        assertThat(instances.get(0).price(key)).isNull();
        assertThat(instances.get(1).price(key)).isNull();
        assertThat(loads).hasValue(2);
    }

    @Test
    void anOutageOfTheLocksFailsAMissAndNoHit() throws Exception {
        instances.get(0).price("a");
        try (var context = redis.boot(Caching.class, Prices.class)) {
            context.getBean(RedisLockTemplate.class).close();
            Prices prices = context.getBean(Prices.class);

            assertThat(prices.price("a")).isEqualTo("price");
            assertThatThrownBy(() -> prices.price("b")).isInstanceOf(LockUnavailableException.class);
            assertThatThrownBy(prices.future("b")::join).hasCauseInstanceOf(LockUnavailableException.class);
            assertThat(loads).hasValue(1);
        }
    }

    @Test
    void theWrappedManagerKeepsItsConfiguration() throws Exception {
        instances.get(0).price("a");

        assertThat((Long) redis.server().command("TTL", "prices::a")).isBetween(1L, 600L);
    }

    @Test
    void theAnnotationBesideCacheableLocksOnAHitToo() throws Exception {
        instances.get(0).lockedPrice("a");

        try (Lease held = redis.rival().acquire("price:a")) {
            assertThatThrownBy(() -> instances.get(1).lockedPrice("a")).hasMessageContaining("busy");
        }
        assertThat(instances.get(1).lockedPrice("a")).isEqualTo("price");
        assertThat(loads).hasValue(1);
    }

    private static List<String> race(Function<Prices, String> call) {
        return Flux.range(0, 12)
                .flatMap(i -> Mono.fromSupplier(() -> call.apply(instances.get(i % 2)))
                        .subscribeOn(Schedulers.boundedElastic()))
                .collectList()
                .block(PATIENCE);
    }

    private static String get(Prices prices, String form) {
        return switch (form) {
            case "plain" -> Mono.fromCallable(() -> prices.price("a")).block();
            case "future" -> prices.future("a").join();
            case "flux" -> prices.flux("a").blockLast();
            default -> prices.mono("a").block();
        };
    }

    private static String load() throws Exception {
        loads.incrementAndGet();
        return source.call();
    }

    @EnableCaching
    static class Caching {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory redis, RedisLockOperations locks) {
            RedisCacheManager caches = RedisCacheManager.builder(redis)
                    .withCacheConfiguration(
                            "prices",
                            RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofMinutes(10)))
                    .build();
            return new LockingCacheManager(caches, locks);
        }
    }

    static class Prices {
        @Cacheable(cacheNames = "prices", sync = true)
        public String price(String sku) throws Exception {
            return load();
        }

        @Cacheable(cacheNames = "prices", sync = true)
        public CompletableFuture<String> future(String sku) {
            return mono(sku).toFuture();
        }

        @Cacheable(cacheNames = "prices", sync = true)
        public Mono<String> mono(String sku) {
            return Mono.fromCallable(() -> load()).subscribeOn(Schedulers.boundedElastic());
        }

        @Cacheable(cacheNames = "prices", sync = true)
        public Flux<String> flux(String sku) {
            return mono(sku).flux();
        }

        @Cacheable(cacheNames = "prices", sync = true)
        @RedisLocked(name = "price", key = "#sku")
        public String lockedPrice(String sku) throws Exception {
            return load();
        }
    }
}
