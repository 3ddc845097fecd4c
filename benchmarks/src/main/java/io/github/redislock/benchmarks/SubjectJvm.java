package io.github.redislock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Starts a {@link Worker} and gives it orders. */
final class SubjectJvm implements AutoCloseable {

    static final int USUAL_HEAP = 512;

    private static final Pattern ENTRY = Pattern.compile("(\\w+)=([^,}]+)");

    private final Process process;
    private final PrintStream orders;
    private final BufferedReader answers;

    SubjectJvm(String name, Path jdk, int heap, List<String> extraFlags) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(jdk.resolve("bin/java").toString());
        command.addAll(flags(heap));
        extraFlags.forEach(flag -> command.add(flag.replace("{subject}", name)));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** A fixed heap that is already paged in, so that no round pays for growing it. */
    static List<String> flags(int megabytes) {
        return List.of(
                "-Xms" + megabytes + "m",
                "-Xmx" + megabytes + "m",
                "-XX:+AlwaysPreTouch",
                "-XX:+ExitOnOutOfMemoryError");
    }

    /** @throws IOException if the round failed, after which this JVM is of no more use */
    Map<Metric, Double> run(Subject subject, Row row, boolean hurried, Duration time, Address address)
            throws IOException {
        orders.printf("%s %s %s %s %s %s%n", subject, row.name(), hurried, time, address.port(), address.replicaPort());
        long limit = time.toSeconds() + (row.workload().timed() ? 60 : 300);
        CompletableFuture<Void> watchdog = CompletableFuture.runAsync(
                process::destroyForcibly, CompletableFuture.delayedExecutor(limit, TimeUnit.SECONDS));
        try {
            for (String line; (line = answers.readLine()) != null; ) {
                if (line.startsWith(Worker.RESULT)) {
                    return parse(line);
                } else if (line.startsWith(Worker.FAILURE)) {
                    throw new IOException(line.substring(Worker.FAILURE.length()));
                }
                System.err.println(line);
            }
            throw new IOException("Its JVM ended, or gave no answer in " + limit + " s");
        } finally {
            watchdog.cancel(false);
        }
    }

    private static Map<Metric, Double> parse(String line) {
        Map<Metric, Double> result = new EnumMap<>(Metric.class);
        ENTRY.matcher(line)
                .results()
                .forEach(entry -> result.put(Metric.valueOf(entry.group(1)), Double.valueOf(entry.group(2))));
        return result;
    }

    /** Lets the JVM end by itself, which gives a flight recording time to be written. */
    @Override
    public void close() {
        orders.close();
        process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join().destroyForcibly();
    }
}
