package io.github.redislock.benchmarks;

import static io.github.redislock.benchmarks.Figure.compared;
import static io.github.redislock.benchmarks.Metric.P99_WAIT;
import static io.github.redislock.benchmarks.Metric.RATE;
import static io.github.redislock.benchmarks.Mode.EXCLUSIVE;

import java.util.List;

/** A credit over HTTP on PostgreSQL, and what the commit guard adds to it. */
final class CreditRows {
    private CreditRows() {}

    static List<Row> all() {
        Load skewed = Load.contended(EXCLUSIVE, 2, 16, Keys.skewed(1000), 0, 0).on(Topology.REPLICA);
        String title = "Credit over HTTP on PostgreSQL, ";
        String shape = "2 x 16 callers, 1,000 accounts by Zipf's law, replica";
        List<Subject> guarded = List.of(Subject.CREDIT_GUARDED, Subject.CREDIT);
        return List.of(
                new Row(
                        "credit-http",
                        title + shape,
                        skewed,
                        List.of(Subject.CREDIT, Subject.CREDIT_REDISSON, Subject.CREDIT_FOR_UPDATE),
                        compared(RATE),
                        compared(P99_WAIT)),
                new Row("guard-skewed", title + "with the commit guard, " + shape, skewed, guarded, compared(RATE)),
                new Row(
                        "guard-1",
                        title + "with the commit guard, 1 caller, replica",
                        Load.ownKeys(EXCLUSIVE, Topology.REPLICA, 1),
                        guarded,
                        compared(RATE)));
    }
}
