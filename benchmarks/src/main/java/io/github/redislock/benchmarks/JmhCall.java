package io.github.redislock.benchmarks;

import java.time.Duration;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Has JMH time a call. It does not fork, as this JVM is already the subject's own, and warm. */
public class JmhCall {

    private static volatile Crowd.Task call = number -> {};

    /** The method that JMH times. */
    @Benchmark
    public void call() throws Exception {
        call.run(0);
    }

    static Map<Metric, Double> measure(Duration time, Crowd.Task task) {
        call = task;
        try {
            RunResult result = new Runner(new OptionsBuilder()
                            .forks(0)
                            .warmupIterations(0)
                            .measurementIterations(1)
                            .measurementTime(TimeValue.milliseconds(time.toMillis()))
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .runSingle();
            return Map.of(Metric.RATE, result.getPrimaryResult().getScore());
        } catch (RunnerException e) {
            throw new IllegalStateException("The call failed under JMH", e);
        }
    }
}
