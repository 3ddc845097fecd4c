package io.github.redislock.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.Tenure;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Three instances make seeded calls on a manual clock, and the invariants are checked around every event. */
@ExtendWith(OutputCaptureExtension.class)
class QueuesSimulationTest {
    private static final long MILLISECOND = 1_000_000;
    private static final long COMMAND_TIMEOUT = 2000 * MILLISECOND;
    private static final int CALLS = 300;
    private static final List<LockKey> KEYS = List.of(new LockKey("", "a"), new LockKey("", "b"), new LockKey("", "c"));
    private static final Mode PERMITS = new Mode(3);

    private final ManualClock clock = new ManualClock();
    private final List<Queues> instances = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private final Set<Tenure> open = new LinkedHashSet<>();
    private final Set<Tenure> seenLapsed = new HashSet<>();
    private final Map<LockKey, Long> lastFence = new HashMap<>();
    private final Map<List<Object>, Long> lastServed = new HashMap<>();
    private final Set<String> losses = new HashSet<>();
    private Random random;
    private SimulatedRedis redis;
    private int unfinished;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withoutFaultsNothingFailsOrLingers(int seed, CapturedOutput output) {
        simulate(seed, 0, output);

        assertThat(outcomes).hasAtLeastOneElementOfType(Outcome.Busy.class);
        assertThat(outcomes).noneMatch(Outcome.Unavailable.class::isInstance);
        assertThat(redis.isEmpty()).as("Redis is empty at once").isTrue();
        assertThat(losses).noneMatch(reason -> reason.contains("deleted") || reason.contains("renewed"));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void underFaultsExclusionAndDeadlinesHold(int seed, CapturedOutput output) {
        simulate(seed, seed % 2 == 0 ? 0.02 : 0.15, output);
    }

    private void simulate(int seed, double faultRate, CapturedOutput output) {
        random = new Random(seed);
        redis = new SimulatedRedis(clock, random);
        redis.faultRate = faultRate;
        for (int i = 0; i < 3; i++) {
            instances.add(new Queues(redis.connect(seed % 3 == 0), clock, RedisLockSettings.defaults()));
        }
        long span = random.nextLong(500, 20_000) * MILLISECOND;
        for (int i = 0; i < CALLS; i++) {
            clock.at(random.nextLong(span), () -> call(instances.get(random.nextInt(instances.size()))));
        }
        while (clock.runNext(this::check)) {
            check();
            assertThat(violations).isEmpty();
            assertThat(clock.now()).as("the end of all activity").isLessThan(120_000 * MILLISECOND);
        }

        assertThat(output).doesNotContain("A step of the lock engine failed");
        assertThat(unfinished).isZero();
        assertThat(outcomes).hasAtLeastOneElementOfType(Outcome.Granted.class);
        assertThat(redis.grants).isPositive();
        assertThat(instances).allSatisfy(queues -> {
            assertThat(queues.namesInUse()
                            + queues.waiting()
                            + queues.placed.size()
                            + queues.keeper().leases())
                    .isZero();
            assertThat(queues.isSettled()).isTrue();
        });
    }

    private void call(Queues queues) {
        Mode mode = pick(Mode.EXCLUSIVE, Mode.EXCLUSIVE, Mode.READ, PERMITS);
        boolean several = mode.isExclusive() && random.nextInt(5) == 0;
        List<LockKey> keys = several
                ? KEYS.subList(random.nextInt(2), 3)
                : List.of(mode.isSemaphore() ? KEYS.get(2) : KEYS.get(random.nextInt(3)));
        Terms terms = new Terms(
                mode,
                pick(300L, 3000L, 3000L) * MILLISECOND,
                random.nextInt(8) != 0,
                0,
                random.nextInt(8) == 0 ? 200 * MILLISECOND : Clock.FOREVER,
                100 * MILLISECOND,
                mode.isExclusive() && random.nextInt(3) == 0);
        long now = clock.now();
        long waitEnd = now + pick(0L, 30L, 500L, 10_000L) * MILLISECOND;
        Request request = new Request(
                terms, Thread.currentThread(), now, waitEnd, waitEnd + COMMAND_TIMEOUT, random.nextBoolean());
        unfinished++;
        CompletableFuture<Outcome> pending =
                several ? queues.acquireAll(keys, request, false) : queues.acquire(keys.get(0), request, false);
        if (random.nextInt(8) == 0) {
            clock.at(now + random.nextLong(pick(3L, 300L) * MILLISECOND), () -> pending.cancel(false));
        }
        Futures.when(pending, (outcome, cancellation) -> {
            unfinished--;
            outcomes.add(outcome);
            require(clock.now() <= request.deadline(), "a call passed its deadline");
            require(!(outcome instanceof Outcome.Busy) || clock.now() >= waitEnd, "a call gave up early");
            if (outcome instanceof Outcome.Granted granted) {
                if (!several && !terms.fenced()) {
                    Long before = lastServed.put(List.of(queues, keys), now);
                    require(before == null || before <= now, "a waiter was overtaken");
                }
                use(granted.tenures(), terms);
            }
        });
    }

    private void use(List<Tenure> tenures, Terms terms) {
        open.addAll(tenures);
        for (Tenure tenure : tenures) {
            if (terms.fenced() && tenure.isHeld()) {
                Long before = lastFence.put(tenure.key(), tenure.fence());
                require(tenure.fence() > (before == null ? 0 : before), "a fencing token did not rise");
            }
        }
        clock.at(
                clock.now() + random.nextLong(pick(1L, 1L, 20L, 20L, 600L) * MILLISECOND),
                () -> tenures.forEach(tenure -> {
                    open.remove(tenure);
                    tenure.discard();
                }));
    }

    private void check() {
        Map<LockKey, List<Mode>> held = new HashMap<>();
        for (Tenure tenure : open) {
            if (tenure.isHeld()) {
                require(!seenLapsed.contains(tenure), "a lease came back to life");
                List<Mode> others = held.computeIfAbsent(tenure.key(), absent -> new ArrayList<>());
                require(
                        others.isEmpty() || tenure.mode().fitsBeside(others.get(0), others.size()),
                        "two leases conflict");
                others.add(tenure.mode());
            } else {
                seenLapsed.add(tenure);
                losses.add(tenure.loss());
            }
        }
        instances.forEach(queues -> queues.holds()
                .forEach(hold -> require(
                        hold.loss() != null || redis.holds(hold.token()),
                        "a hold is counted on that Redis does not have")));
    }

    private void require(boolean condition, String violation) {
        if (!condition) {
            violations.add(violation + " at " + clock.now() / MILLISECOND + " ms");
        }
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
