package io.github.redislock.faultrun.worker;

import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import org.redisson.Redisson;
import org.redisson.config.Config;
import org.redisson.config.NatMapper;
import org.redisson.misc.RedisURI;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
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
    JEDIS,
    REDISSON;

    RedisConnectionFactory connectionFactory(Route route) {
        return switch (this) {
            case LETTUCE -> lettuce(route);
            case JEDIS -> jedis(route);
            case REDISSON -> redisson(route);
        };
    }

    private static RedisConnectionFactory redisson(Route route) {
        Config config = new Config().setNettyThreads(2).setThreads(2).setLazyInitialization(true);
        NatMapper proxies = uri -> new RedisURI(uri.getScheme(), RedisServer.HOST, route.proxyOf(uri.getPort()));
        String[] entries = route.entries().stream()
                .map(port -> "redis://" + RedisServer.HOST + ":" + route.proxyOf(port))
                .toArray(String[]::new);
        switch (route.topology()) {
            case STANDALONE -> config.useSingleServer().setAddress(entries[0]);
            case SENTINEL ->
                config.useSentinelServers()
                        .setMasterName(SentinelGroup.NAME)
                        .setNatMapper(proxies)
                        .addSentinelAddress(entries);
            case CLUSTER -> config.useClusterServers().setNatMapper(proxies).addNodeAddress(entries);
        }
        return new RedissonConnectionFactory(Redisson.create(config));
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
