package io.github.redislock.benchmarks;

import java.util.Map;

/** One thread that locks and releases, timed by JMH. */
record SingleCall(Mode mode, Topology topology) implements Workload {

    @Override
    public Map<Metric, Double> run(Round round) {
        Load load = Load.ownKeys(mode, topology, 1);
        Caller caller = new Caller(load, new Tally(load), 0);
        Client client = round.instance(0);
        return JmhCall.measure(round.time(), thread -> client.hold(caller.next(), () -> {}));
    }
}
