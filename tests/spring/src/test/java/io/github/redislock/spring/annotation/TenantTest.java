package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.cache.LockingCacheManager;
import io.github.redislock.leader.LeaderElection;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The annotation and the integrations beside a mapper that fails on a thread with no tenant. */
class TenantTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static ApplicationContext context;
    private static Work work;

    @BeforeAll
    static void start() {
        context = redis.boot(Tenancy.class, Work.class);
        work = context.getBean(Work.class);
    }

    @AfterEach
    void reset() {
        TENANT.remove();
        redis.server().command("FLUSHALL");
    }

    @Test
    void theTenantOfTheCallCountsAlsoForALaterSubscription() {
        TENANT.set("acme");
        assertThat(work.credit(7)).containsExactly("lock:acme:account:7");
        Mono<List<String>> later = work.creditLater(7);
        TENANT.remove();

        assertThat(later.subscribeOn(Schedulers.parallel()).block()).containsExactly("lock:acme:account:7");
    }

    @Test
    void withNoTenantTheBodyDoesNotRun() {
        assertThatThrownBy(() -> work.credit(7)).hasMessageContaining("No tenant");
        assertThatThrownBy(() -> work.creditLater(7).block()).hasMessageContaining("No tenant");
    }

    @Test
    void whatAllTenantsShareNeedsNone() {
        Cache cache = new LockingCacheManager(
                        new ConcurrentMapCacheManager(), context.getBean(RedisLockOperations.class))
                .getCache("rates");

        assertThat(cache.get("eur", () -> redis.keys("*"))).contains("lock:cache:rates:eur");
        assertThat(work.updateRates()).containsExactly("lock:rates");
        assertThat(work.job()).hasSize(2).allMatch(key -> key.startsWith("lock:job"));
    }

    @Test
    void norDoesALeader() {
        try (var leader = redis.boot(Tenancy.class, Leader.class)) {
            TestRedis.eventually(leader.getBean(LeaderElection.class)::isLeader);

            assertThat(redis.isHeld("leader")).isTrue();
        }
    }

    static final class Tenants {
        private Tenants() {}

        static String current() {
            return Objects.requireNonNull(TENANT.get(), "No tenant");
        }
    }

    static class Tenancy {
        @Bean
        LockNameMapper tenantNames() {
            return name -> Tenants.current() + ":" + name;
        }
    }

    static class Leader {
        @Bean
        LeaderElection leader(RedisLockOperations locks) {
            return new LeaderElection(locks.lock("leader"));
        }
    }

    static class Work {
        @RedisLocked(name = "account", key = "#id")
        List<String> credit(long id) {
            return redis.keys("*");
        }

        @RedisLocked(name = "account", key = "#id")
        Mono<List<String>> creditLater(long id) {
            return Mono.fromSupplier(() -> redis.keys("*"));
        }

        @RedisLocked(name = "rates", unmapped = true)
        List<String> updateRates() {
            return redis.keys("*");
        }

        @Scheduled(cron = "@daily")
        @RedisLocked(name = "job", oncePerTick = true)
        List<String> job() {
            return redis.keys("*");
        }
    }
}
