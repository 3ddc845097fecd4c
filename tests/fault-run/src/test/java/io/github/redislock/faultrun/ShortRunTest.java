package io.github.redislock.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.faultrun.fault.Build;
import io.github.redislock.faultrun.fault.Kind;
import io.github.redislock.faultrun.fault.Schedule;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.Mode;
import io.github.redislock.faultrun.history.Event.Wrote;
import io.github.redislock.faultrun.worker.Client;
import io.github.redislock.faultrun.worker.Route.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("wide")
class ShortRunTest {

    /** The seeds are ones whose first rounds have the faults named. */
    @ParameterizedTest
    @CsvSource({
        "STANDALONE, 1, 19, KILL_WORKER STOP_WORKER FLUSH_SCRIPTS",
        "SENTINEL, 7, 15, CRASH_FAILOVER ORDERED_FAILOVER",
        "CLUSTER, 5, 12, FORCED_FAILOVER RESHARD"
    })
    void everyGuaranteeHolds(Topology topology, long seed, int faults, String kinds) throws IOException {
        Path history = Path.of("target", "histories", "short-" + topology + ".tsv");

        Result result = new FaultRun(topology, seed, Build.unchanged(), history).inject(faults);

        System.out.println(result);
        assertThat(result.violations()).as("%s", result).isEmpty();
        assertThat(result.history().all(Injected.class))
                .extracting(Injected::kind)
                .contains(kinds.split(" ", -1));
        assertThat(result.history().all(Held.class)).extracting(Held::mode).contains(Mode.values());
        assertThat(result.history().all(Wrote.class)).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "SENTINEL, JEDIS, SENTINEL_MISSES_FAILOVER LAGGING_REPLICA",
        "CLUSTER, LETTUCE, REMOVED_NODE",
        "STANDALONE, REDISSON, SLOW_LINK"
    })
    void andThroughEachLongFault(Topology topology, Client client, String kinds) throws IOException {
        Path history = Path.of("target", "histories", "long-faults-" + topology + ".tsv");
        Schedule schedule = new Schedule(topology, 1);
        var rounds = Stream.of(kinds.split(" ", -1))
                .map(Kind::valueOf)
                .map(schedule::longRound)
                .toList();

        Result result = new FaultRun(topology, 1, Build.unchanged().with(client), history).inject(rounds);
        System.out.println(result);

        assertThat(result.violations()).as("%s", result).isEmpty();
        assertThat(result.history().all(Injected.class))
                .extracting(Injected::kind)
                .contains(kinds.split(" ", -1));
        assertThat(result.history().all(Wrote.class)).isNotEmpty();
    }
}
