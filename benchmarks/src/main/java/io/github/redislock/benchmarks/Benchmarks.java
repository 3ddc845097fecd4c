package io.github.redislock.benchmarks;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs the rows and prints the table. It exits with 1 if a round failed, but not for a missed target. */
public final class Benchmarks implements AutoCloseable {

    /** A JVM is warm when compiling takes no more than this share of a round's time. */
    static final double WARM = 0.05;

    private static final Duration SLICE = Duration.ofSeconds(1);

    private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    private final Servers servers = new Servers();
    private final Map<String, SubjectJvm> jvms = new HashMap<>();
    private final Options options;
    private boolean failed;

    private Benchmarks(Options options) {
        this.options = options;
    }

    /** Takes the options that benchmarks/README.md lists. */
    public static void main(String[] args) throws IOException {
        Options options;
        try {
            options = new Options(args);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.usage());
            System.exit(2);
            return;
        }
        Benchmarks benchmarks = new Benchmarks(options);
        try (benchmarks) {
            benchmarks.runAll();
        }
        System.exit(benchmarks.failed ? 1 : 0);
    }

    private void runAll() throws IOException {
        long start = System.nanoTime();
        out.printf(
                "%d cores, Java %s, %s; %d rounds of %d ms.%n%n%s%n",
                Runtime.getRuntime().availableProcessors(),
                Runtime.version(),
                servers.describe(),
                options.rounds,
                options.time.toMillis(),
                Table.HEADER);
        for (Row row : options.rows) {
            if (row.workload().virtualThreads() && options.virtualJdk == null) {
                out.println(Table.note(row, "not run: needs `--virtual-jdk` with Java 21 or later"));
            } else {
                run(row);
            }
        }
        out.printf(
                "%nA ratio above 1 is in our favour, against the best peer. ± is half the range of the rounds. "
                        + "† The JIT compiler was still at work. The run took %d s.%n",
                Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }

    private void run(Row row) {
        List<Subject> subjects = new ArrayList<>(row.subjects());
        subjects.retainAll(options.subjects);
        Map<Subject, Results> results = new EnumMap<>(Subject.class);
        each(row, subjects, subject -> warmUp(row, subject));
        for (int i = 0; i < (row.workload().timed() ? options.rounds : 1); i++) {
            each(
                    row,
                    subjects,
                    subject -> results.computeIfAbsent(subject, key -> new Results())
                            .add(round(row, subject, false, options.time)));
            Collections.rotate(subjects, 1);
        }
        results.keySet().retainAll(subjects);
        if (!results.isEmpty()) {
            Table.lines(row, results).forEach(out::println);
        }
    }

    private interface Step {
        void run(Subject subject) throws IOException;
    }

    /** A subject that fails is taken off the list, and gets a new JVM for the next row. */
    private void each(Row row, List<Subject> subjects, Step step) {
        for (Subject subject : List.copyOf(subjects)) {
            try {
                step.run(subject);
            } catch (IOException e) {
                failed = true;
                subjects.remove(subject);
                out.println(Table.note(row, "**" + subject.label() + " failed:** " + e.getMessage()));
                jvms.computeIfPresent(jvmName(row, subject), (name, jvm) -> {
                    jvm.close();
                    return null;
                });
            }
        }
    }

    private void warmUp(Row row, Subject subject) throws IOException {
        Duration slice = Collections.min(List.of(SLICE, options.time));
        long deadline = System.nanoTime() + options.warmUp.toNanos();
        // At the pace of a network, code would take minutes to get hot: run it with no delays while it gets faster.
        if (row.workload().topology().isAcrossNetwork()) {
            double best = 0;
            for (int stalls = 0; stalls < 2; ) {
                Map<Metric, Double> result = round(row, subject, true, slice);
                if (isOver(result, deadline)) {
                    break;
                }
                double rate = Objects.requireNonNull(result.get(Metric.RATE));
                stalls = rate > best * 1.05 ? 0 : stalls + 1;
                best = Math.max(best, rate);
            }
        }
        Map<Metric, Double> result;
        do {
            result = round(row, subject, !row.workload().timed(), slice);
        } while (!isOver(result, deadline));
    }

    private static boolean isOver(Map<Metric, Double> slice, long deadline) {
        return Objects.requireNonNull(slice.get(Metric.COMPILING)) <= WARM || System.nanoTime() - deadline >= 0;
    }

    private Map<Metric, Double> round(Row row, Subject subject, boolean hurried, Duration time) throws IOException {
        String name = jvmName(row, subject);
        SubjectJvm jvm = jvms.get(name);
        if (jvm == null) {
            Path jdk = row.workload().virtualThreads() ? Objects.requireNonNull(options.virtualJdk) : Options.THIS_JDK;
            jvm = new SubjectJvm(name, jdk, row.workload().heap(), options.jvmFlags);
            jvms.put(name, jvm);
        }
        Servers.Watch watch = servers.watch(row.workload().topology(), hurried);
        Map<Metric, Double> result = jvm.run(subject, row, hurried, time, watch.address());
        watch.complete(result);
        if (options.verbose) {
            System.err.println(row.name() + " " + subject.label() + (hurried ? " hurried " : " ")
                    + result.entrySet().stream()
                            .map(entry -> entry.getKey() + "=" + Table.number(entry.getValue()))
                            .toList());
        }
        return result;
    }

    private static String jvmName(Row row, Subject subject) {
        int heap = row.workload().heap();
        return subject.host().label()
                + (row.workload().virtualThreads() ? "-virtual" : "")
                + (heap == SubjectJvm.USUAL_HEAP ? "" : "-" + heap + "m");
    }

    @Override
    public void close() {
        jvms.values().forEach(SubjectJvm::close);
        servers.close();
    }
}
