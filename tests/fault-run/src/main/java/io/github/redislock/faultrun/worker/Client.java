package io.github.redislock.faultrun.worker;

import io.github.redislock.fixtures.RedisServer;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The application's Redis client, with its defaults but for the mapping of ports. */
public enum Client {
    LETTUCE,
    JEDIS;

    RedisConnectionFactory connectionFactory(Route route) {
        return this == LETTUCE ? lettuce(route) : jedis(route);
    }

    private static RedisConnectionFactory lettuce(Route route) {
        ClientResources resources = ClientResources.builder()
                .socketAddressResolver(MappingSocketAddressResolver.create(
                        (HostAndPort address) -> HostAndPort.of(RedisServer.HOST, route.proxyOf(address.getPort()))))
                .build();
        LettuceConnectionFactory factory = new LettuceConnectionFactory(
                route.configuration(),
                LettuceClientConfiguration.builder().clientResources(resources).build());
        factory.start();
        return factory;
    }

    /** It is left unstarted, as that would connect and fail during a fault. The lock reads only its settings. */
    private static RedisConnectionFactory jedis(Route route) {
        JedisClientConfiguration client = JedisClientConfiguration.builder()
                .customizeClientConfig(config -> config.hostAndPortMapper(address ->
                        new redis.clients.jedis.HostAndPort(RedisServer.HOST, route.proxyOf(address.getPort()))))
                .build();
        RedisConfiguration servers = route.configuration();
        return switch (route.topology()) {
            case STANDALONE -> new JedisConnectionFactory((RedisStandaloneConfiguration) servers, client);
            case SENTINEL -> new JedisConnectionFactory((RedisSentinelConfiguration) servers, client);
            case CLUSTER -> new JedisConnectionFactory((RedisClusterConfiguration) servers, client);
        };
    }
}
