package io.github.redislock.faultrun.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.faultrun.worker.Route.Topology;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScheduleTest {

    @Test
    void theSeedDecidesTheSchedule() {
        assertThat(rounds(Topology.CLUSTER, 1))
                .isEqualTo(rounds(Topology.CLUSTER, 1))
                .isNotEqualTo(rounds(Topology.CLUSTER, 2));
    }

    @Test
    void eachTopologyGetsEveryFaultThatItCanHave() {
        assertThat(kinds(Topology.CLUSTER))
                .hasSize(Kind.values().length - 1)
                .doesNotContain(Kind.SENTINEL_MISSES_FAILOVER);
        assertThat(kinds(Topology.SENTINEL))
                .hasSize(Kind.values().length - 2)
                .doesNotContain(Kind.RESHARD, Kind.REMOVED_NODE);
        assertThat(kinds(Topology.STANDALONE))
                .doesNotContain(Kind.RESHARD, Kind.STALL_REPLICA)
                .noneMatch(Kind::isFailover);
    }

    @Test
    void aRoundHasOneFailoverAtMost() {
        assertThat(rounds(Topology.SENTINEL, 1))
                .allSatisfy(round -> assertThat(kinds(round.stream()).filter(Kind::isFailover))
                        .hasSizeLessThan(2));
    }

    private static List<Kind> kinds(Topology topology) {
        return kinds(rounds(topology, 1).stream().flatMap(List::stream))
                .distinct()
                .toList();
    }

    private static Stream<Kind> kinds(Stream<List<Fault>> lanes) {
        return lanes.flatMap(List::stream).map(Fault::kind);
    }

    private static List<List<List<Fault>>> rounds(Topology topology, long seed) {
        return Stream.generate(new Schedule(topology, seed)::nextRound)
                .limit(100)
                .toList();
    }
}
