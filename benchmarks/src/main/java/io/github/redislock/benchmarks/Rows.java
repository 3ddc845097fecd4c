package io.github.redislock.benchmarks;

import static io.github.redislock.benchmarks.Figure.atLeast;
import static io.github.redislock.benchmarks.Figure.atMost;
import static io.github.redislock.benchmarks.Figure.better;
import static io.github.redislock.benchmarks.Figure.compared;
import static io.github.redislock.benchmarks.Figure.shown;
import static io.github.redislock.benchmarks.Load.contended;
import static io.github.redislock.benchmarks.Load.ownKeys;
import static io.github.redislock.benchmarks.Metric.LONGEST_WAIT;
import static io.github.redislock.benchmarks.Metric.P99_WAIT;
import static io.github.redislock.benchmarks.Metric.RATE;
import static io.github.redislock.benchmarks.Mode.EXCLUSIVE;
import static io.github.redislock.benchmarks.Subject.LOOP;
import static io.github.redislock.benchmarks.Subject.OURS;
import static io.github.redislock.benchmarks.Subject.REDISSON;
import static io.github.redislock.benchmarks.Subject.SI_SPIN;
import static io.github.redislock.benchmarks.Topology.LOOPBACK;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Every row of the table, in groups, with its peers and targets. */
final class Rows {

    record Group(String name, List<Row> rows) {}

    private static final List<Subject> EVERYONE =
            List.of(OURS, REDISSON, Subject.REDISSON_FAIR, SI_SPIN, Subject.SI_PUBSUB, LOOP);

    /** With nobody waiting, the fair and pub/sub variants only do more work than the plain ones, as own-64 shows. */
    private static final List<Subject> PLAIN = List.of(OURS, REDISSON, SI_SPIN, LOOP);

    /** The peers that are best at some figure under contention, as the core rows show. */
    private static final List<Subject> CONTENDERS = List.of(OURS, Subject.REDISSON_FAIR, Subject.SI_PUBSUB, LOOP);

    private static final List<Subject> PAIR = List.of(OURS, REDISSON);

    /** The group that runs only when it is asked for, as it takes eight minutes. */
    static final String ON_REQUEST = "limits";

    static final List<Group> GROUPS = List.of(
            new Group("replicas", ReplicaRows.all()),
            new Group("core", core()),
            new Group("shapes", shapes()),
            new Group("kinds", kinds()),
            new Group("jedis", jedis()),
            new Group("credit", CreditRows.all()),
            new Group("forms", forms()),
            new Group("add-ons", AddOnRows.all()),
            new Group("scale", scale()),
            new Group(ON_REQUEST, limits()));

    private Rows() {}

    static Stream<Row> all() {
        return GROUPS.stream().flatMap(group -> group.rows().stream());
    }

    static Row named(String name) {
        return all().filter(row -> row.name().equals(name)).findFirst().orElseThrow();
    }

    private static List<Row> core() {
        return List.of(
                own(64, EVERYONE),
                own(256, PLAIN),
                new Row(
                        "one-key",
                        "4 instances x 8 threads, one key, 1 ms hold, network",
                        contended(EXCLUSIVE, 4, 8, Keys.shared(1), 1, 0),
                        EVERYONE,
                        better(RATE, 2),
                        better(P99_WAIT, 2),
                        compared(LONGEST_WAIT),
                        atLeast(Metric.EVENNESS, 0.9)),
                new Row(
                        "16-keys",
                        "4 x 16 threads, 16 keys, 1 ms hold, network",
                        contended(EXCLUSIVE, 4, 16, Keys.shared(16), 1, 0),
                        EVERYONE,
                        better(RATE, 2),
                        better(P99_WAIT, 2),
                        compared(LONGEST_WAIT)),
                new Row(
                        "hand-off",
                        "8 x 1 thread, one key, 1 ms hold, 2 ms pause, network",
                        contended(EXCLUSIVE, 8, 1, Keys.shared(1), 1, 2),
                        EVERYONE,
                        atMost(Metric.HAND_OFF_TRIPS, 1.5),
                        better(RATE, 1),
                        better(P99_WAIT, 1.5),
                        compared(LONGEST_WAIT)),
                new Row(
                        "single",
                        "1 thread, network",
                        new SingleCall(EXCLUSIVE, Topology.NETWORK),
                        PLAIN,
                        atMost(Metric.CYCLE_TRIPS, 2.5),
                        better(RATE, 0.95).than("the loop", peer -> peer == LOOP)));
    }

    private static Row own(int threads, List<Subject> subjects) {
        return new Row(
                "own-" + threads,
                threads + " threads, own keys, loopback",
                ownKeys(EXCLUSIVE, LOOPBACK, threads),
                subjects,
                better(RATE, 2).than("the best library", peer -> peer != LOOP),
                better(RATE, 1.5).than("the loop", peer -> peer == LOOP),
                better(Metric.REDIS_CPU, 2));
    }

    private static List<Row> shapes() {
        return List.of(
                uncontended("own-1", "1 thread, loopback", new SingleCall(EXCLUSIVE, LOOPBACK)),
                uncontended("own-8", "8 threads, own keys, loopback", ownKeys(EXCLUSIVE, LOOPBACK, 8)),
                uncontended(
                        "virtual",
                        "1,000 virtual threads, own keys, loopback",
                        ownKeys(EXCLUSIVE, LOOPBACK, 1000).onVirtualThreads()),
                uncontended("try-fails", "1 thread, a failing `tryAcquire`, loopback", new FailingTry(LOOPBACK)),
                shape("2x2", "2 x 2 threads, one key, 1 ms hold", contended(EXCLUSIVE, 2, 2, Keys.shared(1), 1, 0)),
                shape("hold-0", "4 x 8 threads, one key, no hold", contended(EXCLUSIVE, 4, 8, Keys.shared(1), 0, 0)),
                shape(
                        "hold-20",
                        "4 x 16 threads, 16 keys, 20 ms hold",
                        contended(EXCLUSIVE, 4, 16, Keys.shared(16), 20, 0)),
                shape(
                        "skewed",
                        "4 x 16 threads, 1,000 keys by Zipf's law, 1 ms hold",
                        contended(EXCLUSIVE, 4, 16, Keys.skewed(1000), 1, 0)));
    }

    private static Row uncontended(String name, String title, Workload workload) {
        return new Row(
                name,
                title,
                workload,
                PLAIN,
                compared(RATE),
                better(RATE, 0.95).than("the loop", peer -> peer == LOOP));
    }

    private static Row shape(String name, String title, Load load) {
        return new Row(
                name,
                title + ", network",
                load,
                CONTENDERS,
                compared(RATE),
                compared(P99_WAIT),
                compared(LONGEST_WAIT));
    }

    private static List<Row> kinds() {
        List<Subject> multi = List.of(OURS, REDISSON, Subject.REDISSON_GROUP);
        List<Row> rows = new ArrayList<>(manyAndOne("fenced", "Fenced lock", Mode.FENCED, PAIR));
        rows.add(new Row(
                "fenced-one-key",
                "Fenced lock, 4 x 8 threads, one key, 1 ms hold, network",
                contended(Mode.FENCED, 4, 8, Keys.shared(1), 1, 0),
                PAIR,
                better(RATE, 2),
                compared(P99_WAIT)));
        rows.add(new Row(
                "fenced-hand-off",
                "Fenced lock, 8 x 1 thread, one key, 1 ms hold, 2 ms pause, network",
                contended(Mode.FENCED, 8, 1, Keys.shared(1), 1, 2),
                PAIR,
                better(RATE, 1),
                compared(P99_WAIT)));
        rows.addAll(kind("read-write", "Read-write lock, 90% reads", Mode.READ, 1, PAIR));
        rows.addAll(kind("semaphore", "Semaphore of 4 permits", Mode.SEMAPHORE, 1, PAIR));
        rows.addAll(kind("multi", "Three names at once", Mode.MULTI, 32, multi));
        rows.add(lowerWait(
                "multi-apart",
                "Three names at once, 12 x 1 thread, 12 keys, 1 ms hold, network",
                contended(Mode.MULTI, 12, 1, Keys.shared(12), 1, 0),
                multi));
        rows.add(lowerWait(
                "multi-hold-10",
                "Three names at once, 3 x 12 threads, 100 keys, 10 ms hold, network",
                contended(Mode.MULTI, 3, 12, Keys.shared(100), 10, 0),
                multi));
        rows.add(comparedGroups("multi-same", "the same three", 4, 8, 3, 1));
        rows.add(comparedGroups("multi-crowded", "16 keys", 4, 16, 16, 5));
        return rows;
    }

    /** Loads that {@code lockAll} was not tuned to: waits are long, and most calls queue name by name. */
    private static Row comparedGroups(String name, String title, int instances, int threads, int keys, int hold) {
        return new Row(
                name,
                "Three names at once, " + instances + " x " + threads + " threads, " + title + ", " + hold
                        + " ms hold, network",
                contended(Mode.MULTI, instances, threads, Keys.shared(keys), hold, 0),
                List.of(OURS, Subject.REDISSON_GROUP),
                compared(RATE),
                compared(P99_WAIT));
    }

    private static List<Row> kind(String name, String title, Mode mode, int keys, List<Subject> subjects) {
        List<Row> rows = new ArrayList<>(manyAndOne(name, title, mode, subjects));
        rows.add(lowerWait(
                name + "-contended",
                title + ", 4 x 8 threads, " + (keys == 1 ? "one key" : keys + " keys") + ", 1 ms hold, network",
                contended(mode, 4, 8, Keys.shared(keys), 1, 0),
                subjects));
        return rows;
    }

    private static Row lowerWait(String name, String title, Load load, List<Subject> subjects) {
        return new Row(
                name,
                title,
                load,
                subjects,
                better(P99_WAIT, 1),
                compared(LONGEST_WAIT),
                load.mode() == Mode.MULTI ? better(RATE, 1.2) : compared(RATE));
    }

    private static List<Row> manyAndOne(String name, String title, Mode mode, List<Subject> subjects) {
        return List.of(
                new Row(
                        name + "-64",
                        title + ", 64 threads, own keys, loopback",
                        ownKeys(mode, LOOPBACK, 64),
                        subjects,
                        better(RATE, 2)),
                new Row(
                        name + "-1",
                        title + ", 1 thread, loopback",
                        new SingleCall(mode, LOOPBACK),
                        subjects,
                        better(RATE, 1)));
    }

    private static List<Row> jedis() {
        List<Subject> subjects = List.of(Subject.OURS_JEDIS, REDISSON, Subject.LOOP_JEDIS);
        return List.of(
                new Row(
                        "jedis-64",
                        "On Jedis, 64 threads, own keys, loopback",
                        ownKeys(EXCLUSIVE, LOOPBACK, 64),
                        subjects,
                        compared(RATE)),
                new Row(
                        "jedis-1",
                        "On Jedis, 1 thread, loopback",
                        new SingleCall(EXCLUSIVE, LOOPBACK),
                        subjects,
                        better(RATE, 0.8)),
                new Row(
                        "jedis-one-key",
                        "On Jedis, 4 x 8 threads, one key, 1 ms hold, network",
                        contended(EXCLUSIVE, 4, 8, Keys.shared(1), 1, 0),
                        subjects,
                        compared(RATE),
                        compared(P99_WAIT)));
    }

    private static List<Row> forms() {
        return List.of(
                form(Subject.EXECUTE_ASYNC, "`executeAsync`"),
                form(Subject.ACQUIRE_ASYNC, "`acquireAsync`"),
                form(Subject.ANNOTATION, "`@RedisLocked`"),
                form(Subject.ANNOTATION_FUTURE, "`@RedisLocked` on a `CompletableFuture`"),
                form(Subject.ANNOTATION_MONO, "`@RedisLocked` on a `Mono`"),
                form(Subject.REACTOR, "`ReactorLocks.mono`"),
                form(Subject.JAVA_LOCK, "`asJavaLock()`"),
                form(Subject.METRICS, "The template with metrics"));
    }

    private static Row form(Subject form, String title) {
        return new Row(
                form.label(),
                title + ", 64 callers, own keys, loopback",
                ownKeys(EXCLUSIVE, LOOPBACK, 64),
                List.of(form, OURS),
                better(RATE, 0.9).than("the plain template", peer -> true));
    }

    private static List<Row> scale() {
        List<Subject> ours = List.of(OURS);
        return List.of(
                new Row(
                        "held",
                        "100,000 locks held for three ttls of 10 s",
                        new HeldLocks(),
                        ours,
                        atMost(Metric.LOST, 0),
                        atMost(Metric.ADDED_THREADS, 10),
                        atMost(Metric.HEAP_PER_LOCK, 1000),
                        atMost(Metric.HEAP_GROWTH, 1.5),
                        atMost(Metric.TIME_GROWTH, 1.5),
                        atMost(Metric.RENEWAL_GROWTH, 1.5)),
                new Row(
                        "waiters-one",
                        "10,000 waiters on one name",
                        new Waiters(10_000, 1),
                        ours,
                        atMost(Metric.UNSERVED, 0),
                        atMost(Metric.ADDED_CONNECTIONS, 0),
                        atMost(Metric.TRAFFIC_GROWTH, 1.5),
                        shown(Metric.SERVING_TIME)),
                new Row(
                        "waiters-many",
                        "5,000 waiters on different names",
                        new Waiters(5000, 5000),
                        ours,
                        atMost(Metric.UNSERVED, 0),
                        atMost(Metric.ADDED_CONNECTIONS, 0),
                        shown(Metric.SERVING_TIME)),
                new Row(
                        "names",
                        "1,000,000 distinct names, each used once, 64 threads",
                        new DistinctNames(),
                        ours,
                        atMost(Metric.KEYS_LEFT, 0),
                        atMost(Metric.HEAP_LEFT, 1000),
                        atMost(Metric.REDIS_MEMORY_LEFT, 1000)));
    }

    private static List<Row> limits() {
        List<Subject> ours = List.of(OURS);
        return List.of(
                new Row(
                        "held-million",
                        "1,000,000 locks held for three ttls of 30 s, in a heap of 1,536 MB",
                        new MillionHeld(),
                        ours,
                        atMost(Metric.LOST, 0),
                        atMost(Metric.HEAP_PER_LOCK, 1000),
                        atLeast(Metric.RENEWALS_PER_COMMAND, 10)),
                new Row(
                        "waiters-100k",
                        "100,000 waiters on different names",
                        new CrowdOfWaiters(),
                        ours,
                        atMost(Metric.UNSERVED, 0),
                        atMost(Metric.FREE_NAMES_REFUSED, 0),
                        atMost(Metric.LOST, 0),
                        atMost(Metric.REDIS_CORES, 0.5),
                        shown(Metric.SERVING_TIME)),
                new Row(
                        "overload",
                        "Five times the calls that Redis can serve, for two minutes, in a heap of 256 MB",
                        new Overload(),
                        ours,
                        atLeast(Metric.OFFERED_LOAD, 5),
                        atMost(Metric.LATE_HEAP_GROWTH, 1.2),
                        shown(Metric.PEAK_HEAP),
                        atMost(Metric.LOST, 0),
                        atMost(Metric.RECOVERY_TIME, 5000)),
                new Row(
                        "outage",
                        "A 15 s outage with 50,000 locks held, in a heap of 256 MB",
                        new Outage(),
                        ours,
                        atMost(Metric.LOST, 0),
                        atMost(Metric.OUTAGE_HEAP_GROWTH, 2)));
    }
}
