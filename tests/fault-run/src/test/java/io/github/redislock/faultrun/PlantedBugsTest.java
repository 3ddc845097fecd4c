package io.github.redislock.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.faultrun.check.Checker;
import io.github.redislock.faultrun.check.Violation;
import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.fault.Build;
import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.faultrun.worker.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ordinary schedule and checker, on workers that run a broken library. Each run ends once the bug is caught. */
@Tag("wide")
class PlantedBugsTest {
    private static final int MOST_FAULTS = 300;

    @TempDir
    Path directory;

    @Test
    void aReleaseWithNoOwnerCheck() throws IOException {
        Build build = new Shadow(directory)
                .script(
                        "store/hold.lua",
                        "if sole(who) then\n    redis.call('DEL'",
                        "if held then\n    redis.call('DEL'")
                .build();

        assertCaught(Rule.ONE_HOLDER, "no-owner-check", Topology.STANDALONE, 1, build);
    }

    @Test
    void aDeadlineCountedFromTheReply() throws IOException {
        Build build = new Shadow(directory)
                .source("queue/Contender.java", "validUntil(sentAt, terms", "validUntil(locks.clock.now(), terms")
                .source("lease/HeldKey.java", "Math.max(deadline, validUntil)", "keeper.clock.now() + terms.ttl()")
                .build();

        assertCaught(Rule.ONE_HOLDER, "deadline-from-reply", Topology.STANDALONE, 1, build);
    }

    @Test
    void noReplicaAcknowledgement() throws IOException {
        assertCaught(
                Rule.ONE_HOLDER,
                "no-replica-ack",
                Topology.SENTINEL,
                3,
                Build.unchanged().withoutReplicaAck());
    }

    @Test
    void aHandOffWithLessThanItsTtl() throws IOException {
        Build build = new Shadow(directory)
                .source(
                        "queue/Contender.java",
                        "terms, deadline)",
                        "terms, metOthers ? Math.min(deadline, sentAt + LockStore.PLACE_LIFE) : deadline)")
                .build();

        assertCaught(Rule.NO_LOSS_IN_A_SHORT_PAUSE, "short-hand-off", Topology.STANDALONE, 1, build);
    }

    @Test
    void aFailedRenewalTakenForALoss() throws IOException {
        Build build = new Shadow(directory)
                .source("lease/HeldKey.java", "renewalFailed();", "gone(Standing.KEY_GONE);")
                .build();

        assertCaught(Rule.NO_LOSS_IN_A_SHORT_PAUSE, "loss-in-a-pause", Topology.STANDALONE, 1, build);
    }

    @Test
    void theLastWaiterServedFirst() throws IOException {
        Build build = new Shadow(directory)
                .script("store/queue.lua", "KEYS[2], 0, 0,", "KEYS[2], -1, -1,")
                .build();

        assertCaught(Rule.NOBODY_IS_OVERTAKEN, "last-served-first", Topology.STANDALONE, 1, build);
    }

    @Test
    void anOutageReportedAsBusy() throws IOException {
        Build build = new Shadow(directory)
                .source("queue/WaiterQueue.java", "now(), unavailable())", "now(), busyElsewhere())")
                .build();

        assertCaught(Rule.BUSY_NEEDS_A_HOLDER, "outage-as-busy", Topology.STANDALONE, 1, build);
    }

    private static void assertCaught(Rule rule, String bug, Topology topology, long seed, Build build)
            throws IOException {
        Result result = new FaultRun(topology, seed, build, Path.of("target", "histories", bug + ".tsv"))
                .inject(
                        MOST_FAULTS,
                        recorder -> rules(Checker.check(recorder.history(), Worker.TTL))
                                .contains(rule));

        System.out.println(result);
        assertThat(rules(result.violations())).as("%s", result).contains(rule);
    }

    private static List<Rule> rules(List<Violation> violations) {
        return violations.stream().map(Violation::rule).toList();
    }
}
