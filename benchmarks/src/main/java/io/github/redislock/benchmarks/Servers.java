package io.github.redislock.benchmarks;

import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import io.github.redislock.fixtures.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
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
    private final Map<Proxy, Duration> delays = new HashMap<>();
    private final Proxy proxy = distant(shared, DELAY);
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
        Site site = sites.computeIfAbsent(topology, this::start);
        delays.forEach((each, delay) -> each.delay(hurried ? Duration.ZERO : delay));
        return new Watch(site);
    }

    private Site start(Topology topology) {
        return switch (topology) {
            case LOOPBACK -> new Site(new Address(topology, shared.port(), 0), List.of(shared));
            case NETWORK -> new Site(new Address(topology, proxy.port(), 0), List.of(shared));
            case PRIVATE -> {
                RedisServer server = keep(RedisServer.start());
                yield new Site(new Address(topology, server.port(), 0), List.of(server));
            }
            case REPLICA -> {
                RedisServer primary = keep(RedisServer.start());
                RedisServer replica = keep(RedisServer.startReplicaOf(
                        distant(primary, DELAY.dividedBy(2)).port()));
                yield new Site(new Address(topology, distant(primary, DELAY).port(), replica.port()), List.of(primary));
            }
            case SENTINEL -> startSentinel();
            case CLUSTER -> startCluster();
        };
    }

    private Site startSentinel() {
        SentinelGroup group = SentinelGroup.start();
        RedisServer primary = group.primary();
        RedisServer replica = group.replica();
        String port = Integer.toString(distant(primary, DELAY).port());
        group.servers().forEach(this::keep);
        group.sentinels().forEach(sentinel -> keep(sentinel).command("SENTINEL", "REMOVE", SentinelGroup.NAME));
        replica.command("REPLICAOF", Address.HOST, port);
        await(() -> replica.info("master_link_status").equals("up"));
        for (RedisServer sentinel : group.sentinels()) {
            sentinel.command("SENTINEL", "MONITOR", SentinelGroup.NAME, Address.HOST, port, "2");
        }
        RedisServer first = group.sentinels().get(0);
        await(() -> first.info("master0").endsWith("slaves=1,sentinels=3")
                && String.valueOf(first.command("SENTINEL", "REPLICAS", SentinelGroup.NAME))
                        .contains("status, ok"));
        return new Site(new Address(Topology.SENTINEL, first.port(), 0), List.of(primary));
    }

    private Site startCluster() {
        RedisCluster cluster = RedisCluster.start();
        List<RedisServer> primaries = cluster.primaries();
        // A node that is starved of CPU must not be taken for dead.
        cluster.nodes().forEach(node -> keep(node).command("CONFIG", "SET", "cluster-node-timeout", "15000"));
        List<RedisServer> replicas = primaries.stream().map(cluster::partnerOf).toList();
        int port = 0;
        for (int i = 0; i < primaries.size(); i++) {
            port = distant(primaries.get(i), DELAY).port();
            String announced = Integer.toString(port);
            RedisServer replica = replicas.get(i);
            primaries.get(i).command("CONFIG", "SET", "cluster-announce-port", announced);
            await(() -> replica.info("master_port").equals(announced)
                    && replica.info("master_link_status").equals("up")
                    && cluster.nodes().stream()
                            .allMatch(node -> String.valueOf(node.command("CLUSTER", "NODES"))
                                    .contains(":" + announced + "@")));
        }
        return new Site(new Address(Topology.CLUSTER, port, 0), primaries);
    }

    private Proxy distant(RedisServer server, Duration roundTrip) {
        Proxy added = Proxy.to(server.port());
        delays.put(added, roundTrip);
        return added;
    }

    private static void await(BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); ) {
            if (System.nanoTime() - start > Duration.ofSeconds(30).toNanos()) {
                throw new IllegalStateException("The servers did not settle behind their proxies");
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    private RedisServer keep(RedisServer server) {
        started.add(server);
        return server;
    }

    @Override
    public void close() {
        delays.keySet().forEach(Proxy::close);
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
