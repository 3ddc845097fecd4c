package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

/** Spring Security's advice is outside the lock, and advice with no order is inside. */
class AdviceOrderTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static ApplicationContext context;
    private static Vault vault;

    @BeforeAll
    static void start() {
        context = redis.start(
                beans -> beans.registerBean("probe", Probe.class), Advice.class, Vault.class, Counting.class);
        vault = context.getBean(Vault.class);
    }

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
    }

    @Test
    void aCallerWhoIsDeniedNeverReachesTheLock() {
        try (Lease held = redis.rival().acquire("vault")) {
            signIn("ROLE_GUEST");
            assertThatThrownBy(vault::open).isInstanceOf(AccessDeniedException.class);
            signIn("ROLE_ADMIN");
            assertThatThrownBy(vault::open).isInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void aCheckOfTheResultComesAfterTheRelease() {
        signIn("ROLE_ADMIN");

        assertThat(vault.inspect()).isTrue();
    }

    @Test
    void aMethodThatReturnsAFutureKeepsTheSecurityContext() {
        signIn("ROLE_ADMIN");

        assertThat(vault.caller().join()).isEqualTo("user");
    }

    @Test
    void anAspectRunsUnderTheLockAtEachSubscription() {
        Mono<String> watched = vault.watched();

        assertThat(watched.repeat(1).collectList().block()).isEqualTo(List.of("ran", "ran"));
        assertThat(context.getBean(Counting.class).underLock).hasValue(2);
    }

    private static void signIn(String role) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("user", "", role));
    }

    @EnableMethodSecurity
    @EnableAspectJAutoProxy
    static class Advice {}

    public static class Probe {
        public boolean isFree() {
            return !redis.isHeld("vault");
        }
    }

    @Aspect
    static class Counting {
        final AtomicInteger underLock = new AtomicInteger();

        @Before("execution(* *..AdviceOrderTest.Vault.watched())")
        void count() {
            underLock.addAndGet(redis.isHeld("vault") ? 1 : 0);
        }
    }

    static class Vault {
        @RedisLocked(name = "vault", waitUpTo = "0")
        @PreAuthorize("hasRole('ADMIN')")
        public void open() {}

        @RedisLocked("vault")
        @PostAuthorize("@probe.isFree()")
        public boolean inspect() {
            return redis.isHeld("vault");
        }

        @RedisLocked("vault")
        public CompletableFuture<String> caller() {
            return CompletableFuture.completedFuture(
                    SecurityContextHolder.getContext().getAuthentication().getName());
        }

        @RedisLocked("vault")
        public Mono<String> watched() {
            return Mono.just("ran");
        }
    }
}
