package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockTemplate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Read locks, with the exclusive lock as their write lock. */
interface ReadLockContract {

    @Scenario
    default void readersShareAndKeepEveryWriterOutUntilTheLastLeaves(Scene s) {
        try (Lease last = s.a.readLock(s.name).acquire()) {
            s.a.readLock(s.name).tryAcquire().orElseThrow().close();
            s.b.readLock(s.name).tryAcquire().orElseThrow().close();
            assertThat(s.a.tryAcquire(s.name)).isEmpty();
            assertThat(s.b.tryAcquire(s.name)).isEmpty();
            assertThat(s.store.setIfAbsent(s.key, "by hand", PATIENCE)).isFalse();
            assertThat(s.pttl()).isBetween(20_000L, 30_001L);
        }
        assertThat(s.store.keys(s.key)).isEmpty();
    }

    @Scenario
    default void writersReleaseLetsAllWaitingReadersIn(Scene s) throws Exception {
        Lease writer = s.a.acquire(s.name);
        List<CompletableFuture<Lease>> readers = Stream.of(s.a, s.b, s.a, s.b)
                .map(locks -> locks.readLock(s.name).acquireAsync())
                .toList();
        throughout(MOMENT, () -> assertThat(readers).noneMatch(Future::isDone));
        writer.close();
        result(CompletableFuture.allOf(readers.toArray(CompletableFuture<?>[]::new)));
        assertThat(readers).allMatch(reader -> reader.join().isHeld());
        readers.forEach(reader -> reader.join().close());
    }

    @Scenario
    default void waitingWriterStopsNewReaders(Scene s) throws Exception {
        Lease reader = s.a.readLock(s.name).acquire();
        Future<Lease> writer = s.b.lock(s.name).acquireAsync();
        s.awaitQueued(1);
        // Readers of one instance may join a hold for one turn.
        Thread.sleep(50);
        assertThat(s.a.readLock(s.name).tryAcquire()).isEmpty();
        assertThat(s.b.readLock(s.name).tryAcquire()).isEmpty();
        assertThat(s.a.tryAcquire(s.name)).isEmpty();
        reader.close();
        result(writer).close();
    }

    @Scenario
    default void writerThatGivesUpLetsTheReadersBehindItIn(Scene s) throws Exception {
        try (Lease reader = s.a.readLock(s.name).acquire()) {
            Future<Lease> writer = s.b.lock(s.name).acquireAsync();
            s.awaitQueued(1);
            Future<Lease> behind = s.b.readLock(s.name).acquireAsync();
            assertThat(writer.cancel(true)).isTrue();
            result(behind).close();
        }
    }

    @Scenario
    default void writerNeverRunsBesideAReader(Scene s) throws Exception {
        RacyCounter counter = new RacyCounter();
        AtomicInteger readers = new AtomicInteger();
        Task.race(6, 10, thread -> {
            RedisLockTemplate locks = thread % 2 == 0 ? s.a : s.b;
            if (thread < 2) {
                locks.run(s.name, lease -> {
                    assertThat(readers).hasValue(0);
                    counter.add();
                    assertThat(readers).hasValue(0);
                });
            } else {
                locks.readLock(s.name).run(lease -> {
                    readers.incrementAndGet();
                    Thread.sleep(2);
                    readers.decrementAndGet();
                });
            }
        });
        assertThat(counter.value()).isEqualTo(20);
    }

    @Scenario
    default void lapsedReaderStopsBlockingWhileALiveOneRenews(Scene s) throws Exception {
        Lease lapsed = s.a.readLock(s.name).ttl(SHORT_TTL).autoRenew(false).acquire();
        try (Lease live = s.b.readLock(s.name).ttl(SHORT_TTL).acquire()) {
            throughout(
                    SHORT_TTL.plus(MOMENT),
                    () -> assertThat(s.a.tryAcquire(s.name)).isEmpty());
            assertThat(live.isHeld()).isTrue();
        }
        assertThat(s.value()).isNull();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lapsed::close);
    }

    @Scenario
    default void firstReaderGoesOnRenewingOnceASecondHasJoined(Scene s) throws Exception {
        try (Lease first = s.a.readLock(s.name).ttl(SHORT_TTL).acquire()) {
            assertThat(s.value()).matches("[0-9a-f-]{36}\\|read\\|.*");
            s.b.readLock(s.name).run(second -> assertThat(s.value()).startsWith("redis-lock:read:"));
            throughout(
                    SHORT_TTL.plus(MOMENT),
                    () -> assertThat(s.b.tryAcquire(s.name)).isEmpty());
        }
        assertThat(s.store.keys(s.key)).isEmpty();
    }

    @Scenario
    default void markerLastsAsLongAsItsLongestReader(Scene s) {
        Lease longest = s.a.readLock(s.name).ttl(ofMinutes(10)).acquire();
        try (Lease shorter = s.b.readLock(s.name).acquire()) {
            assertThat(s.pttl()).isGreaterThan(570_000);
            longest.close();
            assertThat(s.pttl()).isBetween(1L, 30_001L);
        }
    }

    @Scenario
    default void readerLearnsOfADeletedKeyAndDoesNotRecreateIt(Scene s) {
        Lease reader = s.a.readLock(s.name).ttl(SHORT_TTL).acquire();
        s.store.delete(s.key);
        until("the loss is noticed", () -> !reader.isHeld());
        assertThat(s.value()).isNull();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(reader::close);
    }

    @Scenario
    default void readerLearnsThatAWriterCameAndWent(Scene s) {
        Lease stale = s.a.readLock(s.name).acquire();
        s.store.delete(s.key);
        s.b.run(s.name, writer -> {});
        try (Lease fresh = s.b.readLock(s.name).acquire()) {
            assertThatExceptionOfType(LockLostException.class).isThrownBy(stale::close);
        }
    }

    @Scenario
    default void readInsideWriteIsAllowed(Scene s) {
        s.a.run(s.name, writer -> {
            String value = s.value();
            s.a.readLock(s.name).run(reader -> s.a.run(s.name, Lease::ensureHeld));
            assertThat(s.value()).isEqualTo(value);
        });
    }

    @Scenario
    default void upgradeFailsAtOnce(Scene s) {
        s.a.readLock(s.name).run(reader -> {
            assertThatIllegalStateException()
                    .isThrownBy(() -> s.a.run(s.name, writer -> {}))
                    .withMessageContaining(s.name);
            assertThat(reader.isHeld()).isTrue();
        });
    }

    @Scenario
    default void nestedReadPassesAWaitingWriter(Scene s) throws Exception {
        AtomicReference<Future<Lease>> writer = new AtomicReference<>();
        s.a.readLock(s.name).run(outer -> {
            writer.set(s.b.lock(s.name).acquireAsync());
            s.awaitQueued(1);
            assertThat(s.a.readLock(s.name).tryRun(Lease::ensureHeld)).isTrue();
        });
        result(writer.get()).close();
    }
}
