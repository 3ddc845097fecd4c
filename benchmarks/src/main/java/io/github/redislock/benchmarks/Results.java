package io.github.redislock.benchmarks;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;

/** One subject's rounds of one row. */
final class Results {

    private final List<Map<Metric, Double>> rounds = new ArrayList<>();

    void add(Map<Metric, Double> round) {
        rounds.add(round);
    }

    double median(Metric metric) {
        double[] sorted = values(metric).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Half the range, as a share of the median. */
    double spread(Metric metric) {
        DoubleSummaryStatistics values = values(metric).summaryStatistics();
        return (values.getMax() - values.getMin()) / 2 / median(metric);
    }

    int size() {
        return rounds.size();
    }

    private DoubleStream values(Metric metric) {
        return rounds.stream().mapToDouble(round -> Objects.requireNonNull(round.get(metric), metric::name));
    }
}
