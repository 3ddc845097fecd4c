package io.github.redislock.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test, a call for b and c is stuck on b, which another instance holds. */
class LockAllOrderTest {
    private static final long MILLISECOND = 1_000_000;
    private static final long PATIENT = 10_000;
    private static final Terms TERMS =
            new Terms(Mode.EXCLUSIVE, 30_000 * MILLISECOND, true, 0, Clock.FOREVER, 100 * MILLISECOND, false);

    private final ManualClock clock = new ManualClock();
    private final SimulatedRedis redis = new SimulatedRedis(clock, new Random(1));
    private final LocalLocks here = new LocalLocks(redis.connect(false), clock, RedisLockSettings.defaults());
    private CompletableFuture<Outcome> blocker;
    private CompletableFuture<Outcome> stuck;

    @BeforeEach
    void getStuck() {
        LocalLocks elsewhere = new LocalLocks(redis.connect(false), clock, RedisLockSettings.defaults());
        blocker = elsewhere.acquire(new LockKey("", "b"), request(0), false);
        clock.pass(20);
        stuck = call(PATIENT, "b", "c");
        clock.pass(20);
    }

    @Test
    void laterCallHoldsNothingAndFollowsTheEarlier() {
        CompletableFuture<Outcome> later = call(PATIENT, "a", "c");
        clock.pass(20);
        assertThat(here.holds()).isEmpty();
        assertThat(here.waiting()).isEqualTo(2);
        release(blocker);
        clock.pass(20);
        assertThat(later).isNotDone();
        release(stuck);
        clock.pass(20);
        assertThat(later).isCompletedWithValueMatching(Outcome.Granted.class::isInstance);
    }

    @Test
    void freeNamesAreHeldUpBrieflyAndNeverForTheWholeWait() {
        CompletableFuture<Outcome> patient = call(PATIENT, "c", "d");
        clock.pass(110);
        release(patient);
        stuck.cancel(false);
        stuck = call(PATIENT, "b", "c");
        clock.pass(20);
        CompletableFuture<Outcome> hasty = call(40, "c", "d");
        clock.pass(30);
        release(hasty);
    }

    @Test
    void callThatDoesNotWaitIsNotHeldUp() {
        assertGrantedAtOnce(call(0, "c", "d"));
    }

    @Test
    void callForOtherNamesIsNotHeldUp() {
        assertGrantedAtOnce(call(PATIENT, "a", "d"));
    }

    @Test
    void nestedCallIsNotHeldUp() {
        assertGrantedAtOnce(here.acquireAll(keys("c", "d"), request(PATIENT), true));
    }

    @Test
    void cancelledCallTakesNothing() {
        call(PATIENT, "c", "d").cancel(false);
        assertThat(here.waiting()).isOne();
        clock.pass(200);
        assertThat(here.holds()).isEmpty();
    }

    @Test
    void shutdownFailsALongRowOfCallsWithoutTheClock() {
        List<CompletableFuture<Outcome>> row =
                Stream.generate(() -> call(PATIENT, "c", "d")).limit(10_000).toList();
        here.refuse(true);
        assertThat(row).allMatch(call -> call.getNow(null) instanceof Outcome.Unavailable);
        assertThat(here.waiting()).isZero();
    }

    private void assertGrantedAtOnce(CompletableFuture<Outcome> call) {
        clock.pass(10);
        release(call);
    }

    private static void release(CompletableFuture<Outcome> call) {
        assertThat(call.getNow(null))
                .isInstanceOfSatisfying(
                        Outcome.Granted.class, granted -> granted.keyLeases().forEach(KeyLease::discard));
    }

    private CompletableFuture<Outcome> call(long waitMillis, String... names) {
        return here.acquireAll(keys(names), request(waitMillis), false);
    }

    private static List<LockKey> keys(String... names) {
        return Stream.of(names).map(name -> new LockKey("", name)).toList();
    }

    private Request request(long waitMillis) {
        long waitEnd = clock.now() + waitMillis * MILLISECOND;
        return new Request(TERMS, Thread.currentThread(), clock.now(), waitEnd, waitEnd + 2000 * MILLISECOND, false);
    }
}
