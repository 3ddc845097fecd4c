package io.github.redislock.benchmarks;

import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The Redis processes, each topology started on first use, and what they tell of a round. */
final class Servers implements AutoCloseable {

    private static final Duration DELAY = Duration.ofMillis(1);
    private static final Pattern CPU = Pattern.compile("used_cpu_(?:sys|user):([\\d.]+)");
    private static final Pattern WAITS = Pattern.compile("cmdstat_wait:calls=(\\d+)");

    private record Site(Address address, List<RedisServer> primaries) {}

    private final List<RedisServer> started = new ArrayList<>();
    private final Map<Topology, Site> sites = new EnumMap<>(Topology.class);
    private final RedisServer shared = keep(RedisServer.start());
    private final Proxy proxy = Proxy.to(shared.port());
    private final double roundTripMillis;

    Servers() {
        proxy.delay(DELAY);
        long[] trips = new long[1000];
        try (Session session = new Session(proxy.port())) {
            for (int i = 0; i < trips.length; i++) {
                long start = System.nanoTime();
                session.command("PING");
                trips[i] = System.nanoTime() - start;
            }
        }
        Arrays.sort(trips);
        roundTripMillis = trips[trips.length / 2] / 1e6;
    }

    String describe() {
        return "Redis " + shared.info("redis_version") + ", " + Table.number(roundTripMillis)
                + " ms a network round trip";
    }

    /** Readies the topology for a round; for a hurried one, without the network's delay. */
    Watch watch(Topology topology, boolean hurried) {
        proxy.delay(hurried ? Duration.ZERO : DELAY);
        return new Watch(sites.computeIfAbsent(topology, this::start));
    }

    private Site start(Topology topology) {
        List<RedisServer> primaries = switch (topology) {
            case LOOPBACK, NETWORK -> List.of(shared);
            case PRIVATE, REPLICA -> List.of(keep(RedisServer.start()));
            case CLUSTER -> {
                // A node that is starved of CPU must not be taken for dead.
                RedisCluster cluster = RedisCluster.start();
                cluster.nodes().forEach(node -> keep(node).command("CONFIG", "SET", "cluster-node-timeout", "15000"));
                yield cluster.primaries();
            }
        };
        int port =
                topology == Topology.NETWORK ? proxy.port() : primaries.get(0).port();
        int replicaPort = topology == Topology.REPLICA
                ? keep(RedisServer.startReplicaOf(port)).port()
                : 0;
        return new Site(new Address(topology, port, replicaPort), primaries);
    }

    private RedisServer keep(RedisServer server) {
        started.add(server);
        return server;
    }

    @Override
    public void close() {
        proxy.close();
        started.forEach(RedisServer::close);
    }

    /** Redis's counters from the start of a round. */
    final class Watch {

        private final Site site;
        private final String before;

        private Watch(Site site) {
            this.site = site;
            this.before = info();
        }

        Address address() {
            return site.address();
        }

        /** Adds the figures that a subject's JVM cannot know. */
        void complete(Map<Metric, Double> result) {
            String after = info();
            double cycles = result.getOrDefault(Metric.CYCLES, Double.NaN);
            result.put(Metric.REDIS_CPU, (sum(CPU, after) - sum(CPU, before)) * 1e6 / cycles);
            result.put(Metric.WAIT_COMMANDS, (sum(WAITS, after) - sum(WAITS, before)) / cycles);
            result.put(Metric.HAND_OFF_TRIPS, result.getOrDefault(Metric.HAND_OFF, Double.NaN) / roundTripMillis);
            result.put(Metric.CYCLE_TRIPS, 1000 / result.getOrDefault(Metric.RATE, Double.NaN) / roundTripMillis);
        }

        private String info() {
            return site.primaries().stream()
                    .map(primary -> primary.command("INFO", "ALL"))
                    .toList()
                    .toString();
        }

        private static double sum(Pattern counter, String info) {
            return counter.matcher(info)
                    .results()
                    .mapToDouble(match -> Double.parseDouble(match.group(1)))
                    .sum();
        }
    }
}
