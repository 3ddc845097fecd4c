package io.github.redislock.benchmarks;

import static io.github.redislock.benchmarks.Figure.compared;
import static io.github.redislock.benchmarks.Metric.RATE;
import static io.github.redislock.benchmarks.Topology.LOOPBACK;
import static io.github.redislock.benchmarks.Topology.NETWORK;

import java.util.List;
import java.util.stream.Stream;

/** Each layer on top of the template, against what it replaces or builds on. One caller shows its round trips. */
final class AddOnRows {

    private AddOnRows() {}

    static List<Row> all() {
        return Stream.of(
                        rows("`tryLock` and `unlock`", Mode.EXCLUSIVE, Subject.BARE_PAIR, Subject.LOOP),
                        rows("With a `LockNameMapper`", Mode.EXCLUSIVE, Subject.MAPPED, Subject.OURS),
                        rows("Two permits at once", Mode.SEMAPHORE, Subject.WEIGHTED, Subject.OURS),
                        rows("A lease that is extended once", Mode.EXCLUSIVE, Subject.EXTENDED, Subject.OURS),
                        rows("The Spring Integration adapter", Mode.EXCLUSIVE, Subject.REGISTRY, Subject.SI_SPIN),
                        rows("The ShedLock adapter", Mode.EXCLUSIVE, Subject.SHEDLOCK_ADAPTER, Subject.SHEDLOCK),
                        rows("A cache hit", Mode.EXCLUSIVE, Subject.CACHE_HIT, Subject.PLAIN_CACHE_HIT),
                        rows("A cache miss", Mode.EXCLUSIVE, Subject.CACHE_MISS, Subject.PLAIN_CACHE_MISS))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Row> rows(String title, Mode mode, Subject subject, Subject peer) {
        return List.of(
                new Row(
                        subject.label() + "-1",
                        title + ", 1 thread, network",
                        new SingleCall(mode, NETWORK),
                        List.of(subject, peer),
                        compared(RATE)),
                new Row(
                        subject.label() + "-64",
                        title + ", 64 threads, own keys, loopback",
                        Load.ownKeys(mode, LOOPBACK, 64),
                        List.of(subject, peer),
                        compared(RATE)));
    }
}
