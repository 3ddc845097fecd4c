package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.LockHolder.Kind;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Finding a holder, and taking its lock away. */
interface IncidentContract {

    @Scenario
    default void holderSaysWhoHasTheLock(Scene s) {
        assertThat(s.b.holder(s.name)).isEmpty();
        Instant before = Instant.now();
        try (Lease lease = s.a.acquire(s.name)) {
            LockHolder holder = s.holder();
            assertThat(holder.token()).isEqualTo(s.value());
            assertThat(holder.kind()).isEqualTo(Kind.EXCLUSIVE);
            assertThat(holder.application()).contains("a");
            assertThat(holder.host().orElseThrow()).isNotBlank();
            assertThat(holder.pid()).hasValue(ProcessHandle.current().pid());
            assertThat(holder.acquiredAt().orElseThrow())
                    .isBetween(before.minusSeconds(5), Instant.now().plusSeconds(5));
            assertThat(holder.ttl().orElseThrow()).isBetween(ofSeconds(20), ofSeconds(30));
            assertThat(holder.holders()).isEqualTo(1);
            assertThat(holder.waiting()).isZero();
        }
    }

    @Scenario
    default void holderShowsAForeignKeyAsSuch(Scene s) {
        s.store.set(s.key, "not|ours|at|all|really");
        LockHolder holder = s.holder();
        assertThat(holder.kind()).isEqualTo(Kind.FOREIGN);
        assertThat(holder.token()).isEqualTo("not|ours|at|all|really");
        assertThat(holder.ttl()).isEmpty();
        assertThat(holder.application()).isEmpty();
        assertThat(holder.pid()).isEmpty();
        s.store.delete(s.key);
    }

    @Scenario
    default void holderCountsSharedHolds(Scene s) {
        try (Lease first = s.a.readLock(s.name).acquire();
                Lease second = s.b.readLock(s.name).acquire()) {
            assertThat(s.holder())
                    .extracting(LockHolder::kind, LockHolder::holders)
                    .containsExactly(Kind.READ, 2);
        }
        try (Lease permit = s.a.semaphore(s.name, 3).acquire()) {
            assertThat(s.holder())
                    .extracting(LockHolder::kind, LockHolder::holders)
                    .containsExactly(Kind.SEMAPHORE, 1);
            assertThat(s.holder().application()).contains("a");
        }
    }

    @Scenario
    default void revokeNeedsThePresentHoldersToken(Scene s) {
        String earlier = s.a.execute(s.name, lease -> s.holder().token());
        assertThat(s.b.revoke(s.name, earlier)).isFalse();
        s.a.run(s.name, lease -> {
            String value = s.value();
            assertThat(s.b.revoke(s.name, earlier)).isFalse();
            assertThat(s.value()).isEqualTo(value);
        });
    }

    @Scenario
    default void revokeLeavesTheTtl(Scene s) {
        Lease lease = s.a.lock(s.name).ttl(ofMinutes(10)).acquire();
        String token = s.holder().token();
        assertThat(s.b.revoke(s.name, token)).isTrue();
        assertThat(s.value()).isNotNull().isNotEqualTo(token);
        assertThat(s.pttl()).isBetween(570_000L, 601_000L);
        assertThat(s.holder().kind()).isEqualTo(Kind.REVOKED);
        assertThat(s.b.tryAcquire(s.name)).isEmpty();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
        s.store.delete(s.key);
    }

    @Scenario
    default void revokedHolderStopsBeforeTheNextBegins(Scene s) {
        assertRevokedBeforeTheNextBegins(s, s.a.lock(s.name));
    }

    @Scenario
    default void revokedReaderStopsBeforeTheWriterBegins(Scene s) {
        assertRevokedBeforeTheNextBegins(s, s.a.readLock(s.name));
    }

    @Scenario
    default void revokeStopsEveryReader(Scene s) {
        List<Lease> readers = Stream.of(s.a, s.b)
                .map(locks -> locks.readLock(s.name).ttl(SHORT_TTL).acquire())
                .toList();
        assertThat(s.b.revoke(s.name, s.holder().token())).isTrue();
        s.b.run(s.name, next -> assertThat(readers).noneMatch(Lease::isHeld));
        readers.forEach(
                reader -> assertThatExceptionOfType(LockLostException.class).isThrownBy(reader::close));
    }

    @Scenario
    default void revokeGivesAKeyWithNoTtlTheConfiguredOne(Scene s) {
        s.store.set(s.key, "stuck");
        assertThat(s.b.revoke(s.name, "stuck")).isTrue();
        assertThat(s.pttl()).isBetween(20_000L, 30_000L);
        s.store.delete(s.key);
    }

    @Scenario
    default void holderCountsTheCallersThatWaitInItsOwnInstance(Scene s) throws Exception {
        Lease lease = s.b.acquire(s.name);
        List<CompletableFuture<Boolean>> waiters = Stream.of(s.a, s.a, s.b)
                .map(locks -> locks.lock(s.name).executeAsync(next -> completedFuture(true)))
                .toList();
        eventually(() -> assertThat(s.holder().waiting()).isEqualTo(3));
        lease.close();
        for (Future<Boolean> waiter : waiters) {
            result(waiter);
        }
    }

    private static void assertRevokedBeforeTheNextBegins(Scene s, RedisLock lock) {
        Lease revoked = lock.ttl(SHORT_TTL).acquire();
        assertThat(s.b.revoke(s.name, s.holder().token())).isTrue();
        s.b.run(s.name, next -> assertThat(revoked.isHeld()).isFalse());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(revoked::close);
    }
}
