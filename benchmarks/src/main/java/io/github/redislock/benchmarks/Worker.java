package io.github.redislock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.springframework.core.NestedExceptionUtils;

/** A subject's JVM. It runs one round for each line that {@link SubjectJvm} sends, and keeps its clients in between. */
final class Worker {

    static final String RESULT = "result ";
    static final String FAILURE = "failure ";

    private final Map<List<Object>, Client> clients = new HashMap<>();

    private Worker() {}

    public static void main(String[] args) {
        Worker worker = new Worker();
        try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line; (line = in.readLine()) != null; ) {
                System.out.println(RESULT + worker.run(line.split(" ", -1)));
            }
        } catch (Throwable failure) {
            failure.printStackTrace(System.err);
            System.out.println(FAILURE + NestedExceptionUtils.getMostSpecificCause(failure));
        }
        System.exit(0);
    }

    private Map<Metric, Double> run(String[] order) throws Exception {
        Subject subject = Subject.valueOf(order[0]);
        Workload whole = Rows.named(order[1]).workload();
        Workload workload = Boolean.parseBoolean(order[2]) ? whole.hurried() : whole;
        Duration time = Duration.parse(order[3]);
        Address address = new Address(whole.topology(), Integer.parseInt(order[4]), Integer.parseInt(order[5]));
        IntFunction<Client> instances =
                number -> clients.computeIfAbsent(List.of(subject, address, number), key -> subject.connect(address));

        long compiledBefore = compilationMillis();
        Map<Metric, Double> result = new EnumMap<>(workload.run(new Workload.Round(address, instances, time)));
        settle();
        result.put(Metric.COMPILING, (double) (compilationMillis() - compiledBefore) / time.toMillis());
        return result;
    }

    /** Waits for the compiler and the collector to stop, so that they take nothing from the next subject's round. */
    private static void settle() throws InterruptedException {
        for (int i = 0; i < 50; i++) {
            long before = cpuNanos();
            Thread.sleep(60);
            if (cpuNanos() - before < Duration.ofMillis(20).toNanos()) {
                return;
            }
        }
    }

    static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static long compilationMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }
}
