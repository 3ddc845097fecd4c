package io.github.redislock.spring.tenant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.reactor.ReactorLocks;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class LockNameMapperTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static RedisLockOperations locks;
    private static Accounts accounts;

    @BeforeAll
    static void start() {
        ApplicationContext context = redis.boot(Tenants.class, Accounts.class);
        locks = context.getBean(RedisLockOperations.class);
        accounts = context.getBean(Accounts.class);
    }

    @BeforeEach
    void enter() {
        TENANT.set("acme");
    }

    @AfterEach
    void leave() {
        TENANT.remove();
        TestRedis.eventually(() -> redis.keys("lock:*").isEmpty());
    }

    @Test
    void everyFormTakesTheMappedName() {
        List<String> expected = List.of("lock:acme:a");
        RedisLock lock = locks.lock("a");

        assertThat(lock.<List<String>, RuntimeException>execute(lease -> held()))
                .isEqualTo(expected);
        assertThat(lock.executeAsync(lease -> CompletableFuture.completedFuture(held()))
                        .join())
                .isEqualTo(expected);
        assertThat(accounts.blocking("a")).isEqualTo(expected);
        assertThat(accounts.reactive("a")
                        .subscribeOn(Schedulers.boundedElastic())
                        .block())
                .isEqualTo(expected);
        assertThat(ReactorLocks.mono(lock, lease -> Mono.just(held()))
                        .subscribeOn(Schedulers.parallel())
                        .block())
                .isEqualTo(expected);

        assertThat(locks.tryLock("a", "id", TestRedis.PATIENCE)).isTrue();
        assertThat(held()).isEqualTo(expected);
        assertThat(locks.holder("a")).isPresent();
        assertThat(locks.renew("a", "id", TestRedis.PATIENCE)).isTrue();
        assertThat(locks.unlock("a", "id")).isTrue();
    }

    @Test
    void aLockKeptInAFieldFollowsTheTenant() {
        RedisLock kept = locks.lock("a");
        kept.run(first -> {
            TENANT.set("globex");
            kept.run(second -> assertThat(held()).containsExactly("lock:acme:a", "lock:globex:a"));
        });
    }

    @Test
    void aLeaseIsAskedByTheNamesThatTheCallerGave() {
        locks.lockAll(List.of("a", "b")).run(lease -> {
            assertThat(locks.currentLease("b")).containsSame(lease);
            assertThat(lease.fencingToken("b")).isPositive();
            assertThat(lease.name()).isEqualTo("acme:a");
        });
    }

    @Test
    void aLockViewIsUnlockedAfterItsTenantHasGone() {
        Lock view = locks.lock("a").asJavaLock();
        view.lock();
        try {
            assertThat(held()).containsExactly("lock:acme:a");
            TENANT.remove();
        } finally {
            view.unlock();
        }
    }

    @Test
    void anUnmappedLockNeedsNoTenant() {
        TENANT.remove();
        locks.lock("report").unmapped().run(lease -> {
            assertThat(held()).containsExactly("lock:report");
            assertThat(locks.currentLease("report")).containsSame(lease);
        });
    }

    @Test
    void aMapperThatFailsNeverFallsBackToThePlainName() {
        TENANT.remove();
        assertThatThrownBy(() -> locks.acquire("a")).hasMessage("No tenant");
        assertThatThrownBy(() -> accounts.reactive("a").block()).hasMessage("No tenant");
        TENANT.set("");
        assertThatThrownBy(() -> locks.tryLock("a", "id", TestRedis.PATIENCE))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("LockNameMapper", "'a'", "blank");
    }

    private static List<String> held() {
        return redis.keys("lock:*").stream()
                .filter(key -> key.matches("[a-z:]+"))
                .toList();
    }

    static class Tenants {
        @Bean
        LockNameMapper mapper() {
            return name -> {
                String tenant = Objects.requireNonNull(TENANT.get(), "No tenant");
                return tenant.isEmpty() ? " " : tenant + ":" + name;
            };
        }
    }

    static class Accounts {
        @RedisLocked(key = "#id")
        public List<String> blocking(String id) {
            return held();
        }

        @RedisLocked(key = "#id")
        public Mono<List<String>> reactive(String id) {
            return Mono.fromSupplier(LockNameMapperTest::held);
        }
    }
}
