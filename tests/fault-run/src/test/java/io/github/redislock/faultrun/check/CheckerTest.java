package io.github.redislock.faultrun.check;

import static io.github.redislock.faultrun.check.Violation.Rule.API_CONTRACT;
import static io.github.redislock.faultrun.check.Violation.Rule.BUSY_NEEDS_A_HOLDER;
import static io.github.redislock.faultrun.check.Violation.Rule.CALLS_MEET_DEADLINES;
import static io.github.redislock.faultrun.check.Violation.Rule.NOBODY_IS_OVERTAKEN;
import static io.github.redislock.faultrun.check.Violation.Rule.NOTHING_LEFT_OVER;
import static io.github.redislock.faultrun.check.Violation.Rule.NO_LOSS_IN_A_SHORT_PAUSE;
import static io.github.redislock.faultrun.check.Violation.Rule.NO_LOSS_WITHOUT_CAUSE;
import static io.github.redislock.faultrun.check.Violation.Rule.NO_MORE_HOLDERS_THAN_PERMITS;
import static io.github.redislock.faultrun.check.Violation.Rule.NO_WRITER_BESIDE_A_READER;
import static io.github.redislock.faultrun.check.Violation.Rule.NO_WRITE_LOST;
import static io.github.redislock.faultrun.check.Violation.Rule.ONE_HOLDER;
import static io.github.redislock.faultrun.check.Violation.Rule.ONE_LEADER;
import static io.github.redislock.faultrun.check.Violation.Rule.PROGRESS_RESUMES;
import static io.github.redislock.faultrun.check.Violation.Rule.TOKENS_RISE;
import static io.github.redislock.faultrun.history.Event.Mode.EXCLUSIVE;
import static io.github.redislock.faultrun.history.Event.Mode.LEADER;
import static io.github.redislock.faultrun.history.Event.Mode.PERMIT;
import static io.github.redislock.faultrun.history.Event.Mode.READ;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Began;
import io.github.redislock.faultrun.history.Event.Called;
import io.github.redislock.faultrun.history.Event.Due;
import io.github.redislock.faultrun.history.Event.Ended;
import io.github.redislock.faultrun.history.Event.Ending;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.LeftOver;
import io.github.redislock.faultrun.history.Event.Lost;
import io.github.redislock.faultrun.history.Event.Misbehaved;
import io.github.redislock.faultrun.history.Event.Mode;
import io.github.redislock.faultrun.history.Event.Returned;
import io.github.redislock.faultrun.history.Event.RoundOver;
import io.github.redislock.faultrun.history.Event.Stalled;
import io.github.redislock.faultrun.history.Event.Stored;
import io.github.redislock.faultrun.history.Event.Waited;
import io.github.redislock.faultrun.history.Event.Wrote;
import io.github.redislock.faultrun.history.EventFormat;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each rule, on a history that keeps it and on one that just breaks it. Times are in milliseconds. */
class CheckerTest {

    @Test
    void exclusiveLeasesMayTouchButNotOverlap() {
        assertThat(broken(held("a", EXCLUSIVE, 0, 10), held("b", EXCLUSIVE, 10, 20)))
                .isEmpty();
        assertThat(broken(held("a", EXCLUSIVE, 0, 11), held("b", EXCLUSIVE, 10, 20)))
                .containsExactly(ONE_HOLDER);
    }

    @Test
    void aLeaseCountsOnceAndUntilItsLastRecord() {
        Held early = held("a", EXCLUSIVE, 0, 5);
        Held late = held("a", EXCLUSIVE, 0, 50);
        assertThat(broken(early, late)).isEmpty();
        assertThat(broken(late, early, held("b", EXCLUSIVE, 10, 20), held("c", EXCLUSIVE, 30, 40)))
                .containsExactly(ONE_HOLDER, ONE_HOLDER);
    }

    @Test
    void leasesOfOneWorkerExcludeEachOtherToo() {
        assertThat(broken(lease("a", 1, "x", 0, 20), lease("a", 2, "x", 10, 30)))
                .containsExactly(ONE_HOLDER);
    }

    @Test
    void eachNameOfALeaseIsJudged() {
        Held x = lease("a", 1, "x", 0, 20);
        Held y = lease("a", 1, "y", 0, 20);
        assertThat(broken(x, y, lease("b", 1, "z", 5, 10))).isEmpty();
        assertThat(broken(x, y, lease("b", 1, "x", 5, 10))).containsExactly(ONE_HOLDER);
        assertThat(broken(x, y, lease("b", 1, "y", 5, 10))).containsExactly(ONE_HOLDER);
    }

    @Test
    void readersShareOnlyWithReaders() {
        assertThat(broken(held("a", READ, 0, 20), held("b", READ, 10, 30))).isEmpty();
        assertThat(broken(held("a", READ, 0, 20), held("b", EXCLUSIVE, 10, 30)))
                .containsExactly(NO_WRITER_BESIDE_A_READER);
        assertThat(broken(held("a", EXCLUSIVE, 0, 20), held("b", READ, 10, 30)))
                .containsExactly(NO_WRITER_BESIDE_A_READER);
    }

    @Test
    void twoPermitsAdmitTwoAtATime() {
        Held a = held("a", PERMIT, 0, 50);
        Held b = held("b", PERMIT, 10, 20);
        assertThat(broken(a, b, held("c", PERMIT, 21, 30))).isEmpty();
        assertThat(broken(a, b, held("c", PERMIT, 19, 30))).containsExactly(NO_MORE_HOLDERS_THAN_PERMITS);
    }

    @Test
    void termsDoNotOverlap() {
        assertThat(broken(held("a", LEADER, 0, 10), held("b", LEADER, 11, 20))).isEmpty();
        assertThat(broken(held("a", LEADER, 0, 12), held("b", LEADER, 11, 20))).containsExactly(ONE_LEADER);
    }

    @Test
    void tokensRiseStrictlyPastLeasesThatHaveNone() {
        Held first = fenced("a", 0, 7);
        Held none = fenced("b", 10, 0);
        assertThat(broken(first, none, fenced("c", 20, 8))).isEmpty();
        assertThat(broken(first, none, fenced("c", 20, 7))).containsExactly(TOKENS_RISE);
        assertThat(broken(first, none, fenced("c", 20, 6))).containsExactly(TOKENS_RISE);
    }

    @Test
    void aWriteIsLostIfItIsOverwrittenOrMissingAtTheEnd() {
        Wrote one = new Wrote(1, "a", "x", 1, 7);
        // A worker that was killed may have written without recording it.
        assertThat(broken(one, new Wrote(2, "b", "x", 3, 9), new Stored(3, "x", 4)))
                .isEmpty();
        assertThat(broken(one, new Wrote(2, "b", "x", 1, 8))).containsExactly(NO_WRITE_LOST);
        assertThat(broken(one, new Stored(3, "x", 0))).containsExactly(NO_WRITE_LOST);
    }

    @Test
    void aCallHasItsLimitAndHalfASecond() {
        assertThat(broken(call(), returned(2500))).isEmpty();
        assertThat(broken(call(), returned(2501))).containsExactly(CALLS_MEET_DEADLINES);
    }

    @Test
    void onlyItsOwnStallWithinTheCallExcusesIt() {
        assertThat(broken(call(), stall("a", 1000, 2000), returned(3400))).isEmpty();
        assertThat(broken(call(), stall("b", 1000, 2000), returned(3400))).containsExactly(CALLS_MEET_DEADLINES);
        assertThat(broken(call(), stall("a", 3300, 9000), returned(3400))).containsExactly(CALLS_MEET_DEADLINES);
    }

    @Test
    void aCallThatNeverReturnsCountsUntilItsWorkerDies() {
        RoundOver later = new RoundOver(ms(9000));
        assertThat(broken(call(), new Ended(ms(1000), "a"), later)).isEmpty();
        assertThat(broken(call(), new Ended(ms(3000), "a"), later)).containsExactly(CALLS_MEET_DEADLINES);
        assertThat(broken(call(), later)).containsExactly(CALLS_MEET_DEADLINES);
    }

    @Test
    void aNameThatIsDueIsHeldWithinTenSeconds() {
        Due due = new Due(ms(100), "x");
        assertThat(broken(due, held("a", EXCLUSIVE, 9000, 10_100))).isEmpty();
        assertThat(broken(due, held("a", EXCLUSIVE, 10_200, 10_300))).containsExactly(PROGRESS_RESUMES);
        assertThat(broken(held("a", EXCLUSIVE, 0, 50), due, new RoundOver(ms(20_000))))
                .containsExactly(PROGRESS_RESUMES);
    }

    @Test
    void aLossNeedsAHarmfulFaultThatReachedItsWorkerOrAStall() {
        Lost lost = new Lost(ms(5000), "a", 1, "x", ms(1000));
        assertThat(broken(fault("a", false), lost)).isEmpty();
        assertThat(broken(fault(Event.RUN, false), lost)).isEmpty();
        assertThat(broken(stall("a", 4000, 4500), lost)).isEmpty();
        assertThat(broken(stall(Event.RUN, 4000, 4500), lost)).isEmpty();
        assertThat(broken(fault("b", false), lost)).containsExactly(NO_LOSS_WITHOUT_CAUSE);
        assertThat(broken(fault(Event.RUN, true), lost)).containsExactly(NO_LOSS_WITHOUT_CAUSE);
        assertThat(broken(stall("a", 3000, 3500), lost)).containsExactly(NO_LOSS_WITHOUT_CAUSE);
    }

    @Test
    void aFaultExcusesLossesUntilOneTtlAfterItsRound() {
        RoundOver over = new RoundOver(ms(3000));
        assertThat(broken(fault("a", false), over, new Lost(ms(3900), "a", 1, "x", ms(1000))))
                .isEmpty();
        assertThat(broken(fault("a", false), over, new Lost(ms(4100), "a", 1, "x", ms(1000))))
                .containsExactly(NO_LOSS_WITHOUT_CAUSE);
    }

    @Test
    void whatWorkersReportIsAViolation() {
        assertThat(broken(new Misbehaved(1, "a", "hid\ta\nloss"), new LeftOver(2, "Redis", "keys [lock:x]")))
                .containsExactly(API_CONTRACT, NOTHING_LEFT_OVER);
    }

    /** The events go through their text form, as a worker's do. */
    private static List<Rule> broken(Event... events) {
        History history = new History(Stream.of(events)
                .map(event -> EventFormat.read(EventFormat.write(event)).orElseThrow())
                .toList());
        return Checker.check(history, Duration.ofSeconds(1)).stream()
                .map(Violation::rule)
                .toList();
    }

    @Test
    void aLeaseBeginsWithHalfItsTtlUnlessItsWorkerStalled() {
        assertThat(broken(new Began(ms(5000), "a", "x", ms(8000), ms(4000)))).isEmpty();
        Began exposed = new Began(ms(5000), "a", "x", ms(8000), ms(1500));
        assertThat(broken(exposed)).containsExactly(NO_LOSS_IN_A_SHORT_PAUSE);
        assertThat(broken(exposed, stall("a", 2000, 4900))).isEmpty();
    }

    @Test
    void aLossNeedsAPauseOfHalfTheTtlOrAFailover() {
        assertThat(broken(fault("a", false), new Lost(ms(5000), "a", 1, "x", ms(8000))))
                .isEmpty();
        Lost early = new Lost(ms(1900), "a", 1, "x", ms(8000));
        assertThat(broken(fault("a", false), early)).containsExactly(NO_LOSS_IN_A_SHORT_PAUSE);
        assertThat(broken(new Injected(ms(1000), Event.RUN, "CRASH_FAILOVER", false), early))
                .isEmpty();
    }

    @Test
    void anUndisturbedCallerIsNotPassedTwice() {
        Waited first = waited("a", 0, 3000, Ending.GRANTED);
        Waited second = waited("b", 500, 1000, Ending.GRANTED);
        Waited third = waited("c", 600, 2000, Ending.GRANTED);
        assertThat(broken(first, second)).isEmpty();
        assertThat(broken(first, second, third)).containsExactly(NOBODY_IS_OVERTAKEN);
        assertThat(broken(first, second, third, fault("a", false))).isEmpty();
    }

    @Test
    void busyNeedsAHolderOrAnOrphanAndStalledReplicationLeavesNone() {
        Waited busy = waited("a", 1100, 1200, Ending.BUSY);
        Waited failed = waited("b", 1050, 3000, Ending.UNAVAILABLE);
        assertThat(broken(busy)).containsExactly(BUSY_NEEDS_A_HOLDER);
        assertThat(broken(busy, waited("b", 0, 10, Ending.GRANTED))).isEmpty();
        assertThat(broken(busy, failed, fault("b", false))).isEmpty();
        assertThat(broken(busy, failed, new Injected(ms(1000), Event.RUN, "STALL_REPLICA", false)))
                .containsExactly(BUSY_NEEDS_A_HOLDER);
    }

    private static Waited waited(String worker, long from, long to, Ending ending) {
        return new Waited(ms(to), worker, "x", ms(from), ending, true);
    }

    private static Held held(String worker, Mode mode, long from, long to) {
        return new Held(ms(to), worker, 1, "x", mode, mode == PERMIT ? 2 : 1, ms(from), 0);
    }

    private static Held lease(String worker, long id, String name, long from, long to) {
        return new Held(ms(to), worker, id, name, EXCLUSIVE, 1, ms(from), 0);
    }

    private static Held fenced(String worker, long from, long token) {
        return new Held(ms(from + 5), worker, 1, "x", EXCLUSIVE, 1, ms(from), token);
    }

    private static Called call() {
        return new Called(0, "a", 1, "acquire", ms(2000));
    }

    private static Returned returned(long time) {
        return new Returned(ms(time), "a", 1, "ok");
    }

    private static Stalled stall(String worker, long from, long to) {
        return new Stalled(ms(to), worker, ms(from));
    }

    private static Injected fault(String target, boolean harmless) {
        return new Injected(ms(1000), target, "ANY", harmless);
    }

    private static long ms(long millis) {
        return millis * 1_000_000;
    }
}
