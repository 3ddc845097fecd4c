package io.github.redislock.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.stream.IntStream;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Callers that lock, hold, release and pause, over and over. {@code threads} is per instance. */
record Load(
        Mode mode,
        Topology topology,
        int instances,
        int threads,
        boolean virtualThreads,
        Keys keys,
        int holdMillis,
        int pauseMillis)
        implements Workload {

    static Load ownKeys(Mode mode, Topology topology, int threads) {
        return new Load(mode, topology, 1, threads, false, Keys.own(threads, mode), 0, 0);
    }

    static Load contended(Mode mode, int instances, int threads, Keys keys, int holdMillis, int pauseMillis) {
        return new Load(mode, Topology.NETWORK, instances, threads, false, keys, holdMillis, pauseMillis);
    }

    Load on(Topology other) {
        return new Load(mode, other, instances, threads, virtualThreads, keys, holdMillis, pauseMillis);
    }

    Load onVirtualThreads() {
        return new Load(mode, topology, instances, threads, true, keys, holdMillis, pauseMillis);
    }

    @Override
    public Load hurried() {
        return new Load(mode, topology, instances, threads, virtualThreads, keys, 0, 0);
    }

    @Override
    public Map<Metric, Double> run(Round round) throws Exception {
        List<Client> clients =
                IntStream.range(0, instances).mapToObj(round::instance).toList();
        Tally tally = new Tally(this);
        List<Caller> callers = new ArrayList<>();
        for (int i = 0; i < instances * threads; i++) {
            callers.add(new Caller(this, tally, i));
        }
        ThreadFactory factory =
                virtualThreads ? new VirtualThreadTaskExecutor().getVirtualThreadFactory() : Thread::new;
        Crowd.run(
                callers.size(),
                factory,
                () -> tally.start(round.time()),
                i -> clients.get(i % instances).serve(callers.get(i)));
        return tally.finish(round.time());
    }
}
