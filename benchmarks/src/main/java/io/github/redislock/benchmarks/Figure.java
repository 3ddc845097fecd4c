package io.github.redislock.benchmarks;

import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One line of the table.
 *
 * @param against the peers that the ratio is taken against, or null if a ratio would say nothing
 * @param met judges our value and the ratio, or is null if there is no target
 */
record Figure(
        Metric metric,
        @Nullable Predicate<Subject> against,
        String target,
        @Nullable BiPredicate<Double, Double> met) {

    static Figure compared(Metric metric) {
        return new Figure(metric, peer -> true, "", null);
    }

    static Figure shown(Metric metric) {
        return new Figure(metric, null, "", null);
    }

    static Figure better(Metric metric, double times) {
        return new Figure(metric, peer -> true, Table.number(times) + "x", (ours, ratio) -> ratio >= times);
    }

    static Figure atLeast(Metric metric, double bound) {
        return new Figure(metric, null, "at least " + Table.number(bound), (ours, ratio) -> ours >= bound);
    }

    static Figure atMost(Metric metric, double bound) {
        return new Figure(metric, null, "at most " + Table.number(bound), (ours, ratio) -> ours <= bound);
    }

    Figure than(String description, Predicate<Subject> peers) {
        return new Figure(metric, peers, target + " " + description, met);
    }
}
