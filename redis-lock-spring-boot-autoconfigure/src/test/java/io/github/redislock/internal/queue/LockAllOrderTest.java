package io.github.redislock.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.internal.store.Mode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each test, the names are in different Cluster slots, and a call for b and c is stuck on b, which another instance holds. */
class LockAllOrderTest extends OnManualClock {

    private static final long PATIENT = 10_000;

    private final LocalLocks here = instance(redis.link(false), Limits.DEFAULT);
    private CompletableFuture<Outcome> blocker;
    private CompletableFuture<Outcome> stuck;

    @BeforeEach
    void getStuck() {
        redis.clustered = true;
        blocker = call(holder, "b");
        clock.pass(20);
        stuck = call(PATIENT, "b", "c");
        clock.pass(20);
    }

    @Test
    void laterCallHoldsNothingAndFollowsTheEarlier() {
        CompletableFuture<Outcome> later = call(PATIENT, "a", "c");
        clock.pass(20);
        assertThat(here.heldKeys()).isEmpty();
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
        assertGrantedAtOnce(here.acquireAll(keys("c", "d"), request(terms(Mode.EXCLUSIVE), PATIENT), true));
    }

    @Test
    void cancelledCallTakesNothing() {
        call(PATIENT, "c", "d").cancel(false);
        assertThat(here.waiting()).isOne();
        clock.pass(200);
        assertThat(here.heldKeys()).isEmpty();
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

    private CompletableFuture<Outcome> call(long waitMillis, String... names) {
        return here.acquireAll(keys(names), request(terms(Mode.EXCLUSIVE), waitMillis), false);
    }
}
