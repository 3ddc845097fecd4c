package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.fixtures.Session;
import io.github.redislock.internal.front.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is sent to Redis, and what is not. */
class TrafficTest extends OwnServer {

    @Scenario
    void uncontendedCycleIsOneSetNxAndOneScript() {
        RedisLockTemplate locks = direct();
        List<String> sent = sentDuring(() -> locks.run(NAME, lease -> {}));
        assertThat(sent).hasSize(2);
        assertThat(sent.get(0))
                .startsWith("\"SET\" \"lock:n\"")
                .contains("\"NX\"")
                .containsAnyOf("\"PX\" \"30000\"", "\"EX\" \"30\"");
        assertThat(sent.get(1)).startsWith("\"EVALSHA\"");
        assertThat(calls("publish")).isZero();
    }

    @Scenario
    void bareIdiomDoesNoBackgroundWork() {
        RedisLockTemplate locks = direct();
        assertThat(sentDuring(() -> {
                    locks.tryLock(NAME, "id", MOMENT);
                    awaitNoKeys();
                }))
                .singleElement()
                .asString()
                .startsWith("\"SET\" \"lock:n\" \"id\"");
    }

    @Scenario
    void reentryAndIsHeldAndAFencedTokenNeedNoIo() {
        RedisLockTemplate locks = direct();
        locks.lock(NAME)
                .fenced()
                .run(outer -> assertThat(sentDuring(() -> {
                            locks.run(NAME, Lease::ensureHeld);
                            locks.readLock(NAME).run(Lease::ensureHeld);
                            assertThat(outer.fencingToken()).isPositive();
                        }))
                        .isEmpty());
    }

    @Scenario
    void trafficDoesNotGrowWithTheWaitersOfAnInstance() throws Exception {
        RedisLockTemplate waiting = direct();
        Lease held = direct().acquire(NAME);
        long before = calls("set") + scriptCalls();
        long start = System.nanoTime();
        List<Task<Object>> waiters = Stream.generate(() ->
                        Task.start(() -> waiting.lock(NAME).waitUpTo(PATIENCE).execute(lease -> null)))
                .limit(200)
                .toList();
        until("all wait", () -> Engine.monitorOf(waiting).waiters() == 200);
        Thread.sleep(1000);
        assertThat(calls("set") + scriptCalls() - before)
                .isLessThan(10 + since(start).toMillis() / 100);
        held.close();
        for (Task<Object> waiter : waiters) {
            result(waiter);
        }
    }

    @Scenario
    void turnPassesTheLockOnWithNoIo() throws Exception {
        RedisLockTemplate locks = direct(settings().maxTurn(ofSeconds(5)));
        Lease first = locks.acquire(NAME);
        Future<Lease> second = locks.lock(NAME).acquireAsync();
        assertThat(sentDuring(first::close)).isEmpty();
        result(second).close();
        assertThat(value()).isNull();
    }

    @Scenario
    void withoutTurnsEveryReleaseGoesToRedis() throws Exception {
        RedisLockTemplate locks = direct(settings().maxTurn(Duration.ZERO));
        Set<String> values = ConcurrentHashMap.newKeySet();
        Task.race(4, 10, thread -> locks.run(NAME, lease -> values.add(value())));
        assertThat(values).hasSize(40);
    }

    @Scenario
    void withoutHandOffThereIsOnlyTheLocksKey() throws Exception {
        RedisLockTemplate a = direct(settings().handOff(false));
        RedisLockTemplate b = direct(settings().handOff(false));
        Set<String> values = ConcurrentHashMap.newKeySet();
        Task.race(
                4,
                5,
                thread -> (thread % 2 == 0 ? a : b).run(NAME, lease -> {
                    values.add(value());
                    Thread.sleep(5);
                    assertThat(keyCount()).isEqualTo(1);
                }));
        assertThat(values).hasSize(20);
        assertThat(calls("publish")).isZero();
    }

    @Scenario
    void otherKeysAndChannelsStartWithThePrefixAndAreNoLegalName() throws Exception {
        RedisLockTemplate a = direct(settings().keyPrefix("app:"));
        RedisLockTemplate b = direct(settings().keyPrefix("app:"));
        Lease reader = a.readLock(NAME).acquire();
        Future<Lease> writer = b.lock(NAME).acquireAsync();
        awaitQueued(a, 1);
        List<String> others = ((List<?>) redis.binaryCommand("KEYS", "*"))
                .stream()
                        .map(key -> new String((byte[]) key, UTF_8))
                        .filter(key -> !key.equals("app:n"))
                        .toList();
        assertThat(others).isNotEmpty().allMatch(key -> key.startsWith("app:") && key.contains("\ufffd"));
        eventually(() -> assertThat((List<?>) redis.command("PUBSUB", "CHANNELS"))
                .isNotEmpty()
                .allMatch(channel -> channel.toString().startsWith("app:")));
        reader.close();
        result(writer).close();
        awaitNoKeys();
    }

    @Scenario
    void flushedScriptsGoUnnoticed() throws Exception {
        RedisLockTemplate locks = direct();
        for (RedisLock lock : List.of(locks.lock(NAME).fenced(), locks.readLock(NAME))) {
            redis.command("SCRIPT", "FLUSH");
            lock.waitUpTo(Duration.ZERO).ttl(SHORT_TTL).run(lease -> {
                throughout(SHORT_TTL.plus(MOMENT), () -> redis.command("SCRIPT", "FLUSH"));
                assertThat(lease.isHeld()).isTrue();
                Thread.currentThread().interrupt();
            });
            assertThat(Thread.interrupted()).isTrue();
            assertThat(value()).isNull();
        }
    }

    @Scenario
    void lockAllDoesNotTakeFreeNamesOneRoundTripAtATime() {
        RedisLockTemplate locks = overLink();
        link.delay(ofMillis(100));
        long start = System.nanoTime();
        locks.lockAll(IntStream.range(0, 300).mapToObj(i -> NAME + i).toList())
                .run(lease -> assertThat(keyCount()).isEqualTo(300));
        assertThat(since(start)).as("against 30 s for each direction").isLessThan(ofSeconds(10));
        assertThat(keyCount()).isZero();
    }

    /** The commands that clients, not scripts, sent about the lock. */
    private List<String> sentDuring(Runnable action) {
        try (Session monitor = redis.connect()) {
            monitor.command("MONITOR");
            action.run();
            redis.command("ECHO", "the end");
            return Stream.generate(() -> String.valueOf(monitor.read()))
                    .takeWhile(line -> !line.contains("the end"))
                    .filter(line -> line.contains('"' + KEY) && !line.contains(" lua] "))
                    .map(line -> line.substring(line.indexOf("] ") + 2))
                    .toList();
        }
    }
}
