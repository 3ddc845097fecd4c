package io.github.redislock.faultrun.worker;

import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/**
 * A worker's way to Redis. Sentinel and Cluster tell clients the servers' real ports, so the client maps each to the
 * worker's own proxy, as it would behind a NAT.
 *
 * @param entries the ports that the application is configured with
 * @param proxies the proxy's port for each real one
 */
public record Route(Topology topology, List<Integer> entries, Map<Integer, Integer> proxies) {

    /** How the servers are arranged. */
    public enum Topology {
        STANDALONE,
        SENTINEL,
        CLUSTER
    }

    /** As one argument of a command line. */
    public String format() {
        return String.join(
                "/",
                topology.name(),
                entries.stream().map(String::valueOf).collect(Collectors.joining(",")),
                proxies.entrySet().stream().map(String::valueOf).collect(Collectors.joining(",")));
    }

    static Route parse(String text) {
        String[] parts = text.split("/", -1);
        return new Route(
                Topology.valueOf(parts[0]),
                Arrays.stream(parts[1].split(",")).map(Integer::valueOf).toList(),
                Arrays.stream(parts[2].split(","))
                        .map(pair -> pair.split("="))
                        .collect(Collectors.toMap(pair -> Integer.valueOf(pair[0]), pair -> Integer.valueOf(pair[1]))));
    }

    int proxyOf(int port) {
        return proxies.containsValue(port) ? port : Objects.requireNonNull(proxies.get(port));
    }

    RedisConfiguration configuration() {
        Set<String> addresses =
                entries.stream().map(port -> RedisServer.HOST + ":" + port).collect(Collectors.toSet());
        return switch (topology) {
            case STANDALONE -> new RedisStandaloneConfiguration(RedisServer.HOST, entries.get(0));
            case SENTINEL -> new RedisSentinelConfiguration(SentinelGroup.NAME, addresses);
            case CLUSTER -> new RedisClusterConfiguration(addresses);
        };
    }
}
