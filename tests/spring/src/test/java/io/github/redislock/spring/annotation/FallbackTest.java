package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

class FallbackTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Reports reports;

    @BeforeAll
    static void start() {
        reports = redis.boot(Reports.class).getBean(Reports.class);
    }

    @Test
    void itIsCalledOnlyWhileTheLockIsBusy() {
        assertThat(reports.plain(7, () -> {})).isEqualTo("fresh");
        assertThat(reports.future(7).join()).isEqualTo("fresh");
        assertThat(reports.mono(7).block()).isEqualTo("fresh");

        try (Lease held = redis.rival().acquire("report:7")) {
            assertThat(reports.plain(7, () -> {})).isEqualTo("stale 7 for report:7");
            assertThat(reports.future(7).join()).isEqualTo("stale 7");
            assertThat(reports.mono(7).block()).isEqualTo("stale 7");
        }
    }

    @Test
    void aBusyLockInsideTheMethodIsThrown() {
        try (Lease held = redis.rival().acquire("inner")) {
            assertThatThrownBy(() -> reports.plain(
                            7, () -> redis.rival().lock("inner").maxAttempts(1).acquire()))
                    .isInstanceOf(LockBusyException.class);
        }
    }

    @Test
    void itGetsItsOwnAdviceAndMayThrow() {
        try (Lease held = redis.rival().acquire("report")) {
            assertThat(reports.inTransaction()).isTrue();
            assertThatThrownBy(reports::checked).isInstanceOf(IOException.class);
        }
    }

    @SuppressWarnings("unused")
    static class Reports {
        private final String stale = String.valueOf("stale ".toCharArray());

        @RedisLocked(name = "report", key = "#id", waitUpTo = "0", fallback = "stale")
        public String plain(long id, Runnable work) {
            work.run();
            return "fresh";
        }

        private String stale(long id, Runnable work, LockBusyException busy) {
            return stale + id + " for " + busy.lockName();
        }

        @RedisLocked(name = "report", key = "#id", waitUpTo = "0", fallback = "staleFuture")
        public CompletableFuture<String> future(long id) {
            return CompletableFuture.completedFuture("fresh");
        }

        CompletableFuture<String> staleFuture(long id) {
            return CompletableFuture.completedFuture(stale + id);
        }

        @RedisLocked(name = "report", key = "#id", skipWhenBusy = true, fallback = "staleMono")
        public Mono<String> mono(long id) {
            return Mono.just("fresh");
        }

        Mono<String> staleMono(long id) {
            return Mono.just(stale + id);
        }

        @RedisLocked(name = "report", skipWhenBusy = true, fallback = "transactional")
        public boolean inTransaction() {
            return false;
        }

        @Transactional
        public boolean transactional() {
            return TransactionSynchronizationManager.isActualTransactionActive();
        }

        @RedisLocked(name = "report", waitUpTo = "0", fallback = "refuse")
        public void checked() throws IOException {}

        void refuse() throws IOException {
            throw new IOException("busy");
        }
    }
}
