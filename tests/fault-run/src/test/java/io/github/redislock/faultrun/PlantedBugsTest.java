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

/** The ordinary schedule and checker, on workers that run a broken library. Each run ends once it has two holders. */
@Tag("wide")
class PlantedBugsTest {
    private static final int MOST_FAULTS = 100;

    @TempDir
    Path directory;

    @Test
    void aReleaseWithNoOwnerCheck() throws IOException {
        Build build = new Shadow(directory)
                .script("store/release.lua", "mine = sole(value)", "mine = held")
                .build();

        assertTwoHolders("no-owner-check", Topology.STANDALONE, 1, build);
    }

    @Test
    void aDeadlineCountedFromTheReply() throws IOException {
        Build build = new Shadow(directory)
                .source("queue/Claim.java", "validUntil(sentAt,", "validUntil(queues.clock.now(),")
                .source("lease/Hold.java", "validUntil(now, life)", "validUntil(keeper.clock.now(), life)")
                .build();

        assertTwoHolders("deadline-from-reply", Topology.STANDALONE, 1, build);
    }

    @Test
    void noReplicaAcknowledgement() throws IOException {
        assertTwoHolders(
                "no-replica-ack", Topology.SENTINEL, 3, Build.unchanged().withoutReplicaAck());
    }

    private static void assertTwoHolders(String bug, Topology topology, long seed, Build build) throws IOException {
        Result result = new FaultRun(topology, seed, build, Path.of("target", "histories", bug + ".tsv"))
                .inject(
                        MOST_FAULTS,
                        recorder -> rules(Checker.check(recorder.history(), Worker.TTL))
                                .contains(Rule.ONE_HOLDER));

        System.out.println(result);
        assertThat(rules(result.violations())).as("%s", result).contains(Rule.ONE_HOLDER);
    }

    private static List<Rule> rules(List<Violation> violations) {
        return violations.stream().map(Violation::rule).toList();
    }
}
