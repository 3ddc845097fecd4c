package io.github.redislock.internal.link.driver;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;

/** How the servers are arranged, as the application has configured it. */
public sealed interface Layout {

    /** One address, which is always the primary's. */
    record Single(Address address) implements Layout {}

    /** Servers of which one is the primary. A lone one may also be a replica, which then names its primary. */
    record Listed(List<Address> servers) implements Layout {}

    record Sentinel(String name, List<Address> sentinels) implements Layout {}

    record Cluster(List<Address> seeds, ToIntFunction<byte[]> slotOf) implements Layout {}

    /** The client follows failovers by itself, and says without blocking where the one primary is. */
    record KnownToClient(Supplier<@Nullable Address> primary) implements Layout {}

    /** Reads Spring Data's configuration. With {@code discovers}, a lone address may be a replica's. */
    static Layout of(RedisConfiguration servers, boolean discovers, ToIntFunction<byte[]> slotOf) {
        if (servers instanceof RedisClusterConfiguration cluster) {
            return new Cluster(addresses(cluster.getClusterNodes()), slotOf);
        }
        if (servers instanceof RedisSentinelConfiguration group) {
            String name = requireNonNull(requireNonNull(group.getMaster()).getName());
            return new Sentinel(name, addresses(group.getSentinels()));
        }
        if (servers instanceof RedisStaticMasterReplicaConfiguration group) {
            return new Listed(group.getNodes().stream().map(Layout::address).toList());
        }
        if (servers instanceof RedisSocketConfiguration socket) {
            return new Single(new Address(socket.getSocket(), 0));
        }
        Address address = address((RedisStandaloneConfiguration) servers);
        return discovers ? new Listed(List.of(address)) : new Single(address);
    }

    private static Address address(RedisStandaloneConfiguration server) {
        return new Address(server.getHostName(), server.getPort());
    }

    private static List<Address> addresses(Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node -> new Address(requireNonNull(node.getHost()), requireNonNull(node.getPort())))
                .toList();
    }
}
