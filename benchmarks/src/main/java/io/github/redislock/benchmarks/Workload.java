package io.github.redislock.benchmarks;

import java.time.Duration;
import java.util.Map;
import java.util.function.IntFunction;

/** What a subject does in one round, inside its own JVM. */
interface Workload {

    Topology topology();

    Map<Metric, Double> run(Round round) throws Exception;

    /** The same calls with no sleeping, to make their code hot quickly. */
    default Workload hurried() {
        return this;
    }

    /** Whether it runs for a given time, round after round, or once to its end. */
    default boolean timed() {
        return true;
    }

    /** The heap of its JVM, in megabytes. */
    default int heap() {
        return SubjectJvm.USUAL_HEAP;
    }

    default boolean virtualThreads() {
        return false;
    }

    /** {@code instances} gives the subject's clients by number, connecting each on first use. */
    record Round(Address address, IntFunction<Client> instances, Duration time) {

        Client instance(int number) {
            return instances.apply(number);
        }
    }
}
