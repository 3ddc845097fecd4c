package io.github.redislock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableTest {

    @Test
    void aRateIsJudgedByItsMedianAgainstTheFastestPeer() {
        Map<Subject, Results> results = Map.of(
                Subject.OURS, rounds(Metric.RATE, 0, 2200, 1800, 1999),
                Subject.REDISSON, rounds(Metric.RATE, 0, 500),
                Subject.LOOP, rounds(Metric.RATE, 0, 1000));

        assertThat(lines(Figure.better(Metric.RATE, 2), results))
                .containsExactly(
                        "| `row`: Title | cycles/s | 1,999 ±10% | redisson 500; loop 1,000 | 1.99x | 2x | **no** |");
    }

    @Test
    void aWaitIsJudgedAgainstTheShortest() {
        Map<Subject, Results> results = Map.of(
                Subject.OURS, rounds(Metric.P99_WAIT, 0, 10),
                Subject.REDISSON, rounds(Metric.P99_WAIT, 0, 25),
                Subject.LOOP, rounds(Metric.P99_WAIT, 0, 90));

        assertThat(lines(Figure.better(Metric.P99_WAIT, 2), results).get(0)).endsWith("| 2.50x | 2x | yes |");
    }

    @Test
    void aMissingPeerAndABusyCompilerShow() {
        Map<Subject, Results> results =
                Map.of(Subject.OURS, rounds(Metric.RATE, 0, 300), Subject.LOOP, rounds(Metric.RATE, 0.5, 100));

        assertThat(lines(Figure.better(Metric.RATE, 2), results).get(0))
                .endsWith("| 300 | loop 100 † | 3.00x | 2x | yes, without some peers |");
    }

    @Test
    void withNoPeerThereIsNoVerdict() {
        assertThat(lines(Figure.better(Metric.RATE, 2), Map.of(Subject.OURS, rounds(Metric.RATE, 0, 300)))
                        .get(0))
                .endsWith("| 300 |  |  | 2x |  |");
    }

    private static List<String> lines(Figure figure, Map<Subject, Results> results) {
        Workload workload = new SingleCall(Mode.EXCLUSIVE, Topology.LOOPBACK);
        List<Subject> subjects = List.of(Subject.OURS, Subject.REDISSON, Subject.LOOP);
        return Table.lines(new Row("row", "Title", workload, subjects, figure), results);
    }

    private static Results rounds(Metric metric, double compiling, double... values) {
        Results results = new Results();
        for (double value : values) {
            results.add(Map.of(metric, value, Metric.COMPILING, compiling));
        }
        return results;
    }
}
