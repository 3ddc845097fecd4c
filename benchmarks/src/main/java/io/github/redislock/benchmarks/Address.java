package io.github.redislock.benchmarks;

import io.github.redislock.fixtures.SentinelGroup;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Where clients connect. {@code replicaPort} is for {@link Topology#REPLICA} only. */
record Address(Topology topology, int port, int replicaPort) {

    static final String HOST = "127.0.0.1";

    /** Stands in for an application context: Lettuce warns of a factory that is collected while open. */
    private static final List<LettuceConnectionFactory> OPEN = new CopyOnWriteArrayList<>();

    /** A new, started factory with Spring Data's defaults. */
    LettuceConnectionFactory lettuce() {
        LettuceConnectionFactory factory = switch (topology) {
            case CLUSTER -> new LettuceConnectionFactory(new RedisClusterConfiguration().clusterNode(HOST, port));
            case SENTINEL ->
                new LettuceConnectionFactory(new RedisSentinelConfiguration()
                        .master(SentinelGroup.NAME)
                        .sentinel(HOST, port));
            default -> new LettuceConnectionFactory(HOST, port);
        };
        factory.afterPropertiesSet();
        OPEN.add(factory);
        return factory;
    }

    /** A new, started factory for one server, with Spring Data's default pool. */
    JedisConnectionFactory jedis() {
        JedisConnectionFactory factory = new JedisConnectionFactory(
                new RedisStandaloneConfiguration(HOST, port),
                JedisClientConfiguration.builder().usePooling().build());
        factory.afterPropertiesSet();
        return factory;
    }
}
