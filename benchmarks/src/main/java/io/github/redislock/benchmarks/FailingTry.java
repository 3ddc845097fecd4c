package io.github.redislock.benchmarks;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.Assert;

/** One thread that tries a lock which another instance holds, timed by JMH. */
record FailingTry(Topology topology) implements Workload {

    private static final String NAME = "busy";

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        Client client = round.instance(0);
        // Not every holder renews.
        Duration time = Collections.min(List.of(round.time(), Client.TTL.dividedBy(2)));
        Map<Metric, Double> result = new HashMap<>();
        Crowd.Task attempt = thread -> Assert.state(!client.tryAcquire(NAME), "Exclusion broken: took a held lock");
        round.instance(1)
                .hold(new Request(Mode.EXCLUSIVE, List.of(NAME)), () -> result.putAll(JmhCall.measure(time, attempt)));
        return result;
    }
}
