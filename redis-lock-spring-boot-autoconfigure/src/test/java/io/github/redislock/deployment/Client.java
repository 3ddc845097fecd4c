package io.github.redislock.deployment;

import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.fixtures.SentinelGroup;
import java.util.List;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.redisson.config.Config;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The connection factories that applications have, with their default settings and not yet initialised. */
public enum Client {
    LETTUCE,
    JEDIS,
    REDISSON,
    /** As tracing and other decorators leave it. */
    WRAPPED_LETTUCE,
    WRAPPED_JEDIS,
    /** Offers Spring Data's interfaces and nothing beneath them. */
    UNKNOWN;

    /** Whether the link opens its sockets without any connection of the application's. */
    boolean hasOwnHandshake() {
        return this == LETTUCE || this == JEDIS;
    }

    /** Whether the link can read the list of sentinels, and so need not rely on the client to ask them. */
    boolean showsSentinels() {
        return hasOwnHandshake() || this == REDISSON;
    }

    public RedisConnectionFactory to(int port) {
        return to(new RedisStandaloneConfiguration(RedisServer.HOST, port));
    }

    public RedisConnectionFactory to(int port, String user, String password) {
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(RedisServer.HOST, port);
        server.setUsername(user);
        server.setPassword(password);
        return to(server);
    }

    public RedisConnectionFactory to(SentinelGroup group) {
        return to(new RedisSentinelConfiguration(SentinelGroup.NAME, Set.copyOf(group.addresses())));
    }

    public RedisConnectionFactory to(RedisCluster cluster) {
        return to(new RedisClusterConfiguration(cluster.addresses()));
    }

    public RedisConnectionFactory to(RedisConfiguration server) {
        return switch (this) {
            case LETTUCE -> new LettuceConnectionFactory(server);
            case JEDIS -> jedis(server);
            case REDISSON -> new RedissonConnectionFactory(redisson(server));
            case WRAPPED_LETTUCE -> wrap(LETTUCE.to(server));
            case WRAPPED_JEDIS -> wrap(JEDIS.to(server));
            case UNKNOWN -> hideClient(LETTUCE.to(server));
        };
    }

    public static RedisConnectionFactory wrap(RedisConnectionFactory factory) {
        return (RedisConnectionFactory) new ProxyFactory(factory).getProxy();
    }

    private static RedisConnectionFactory hideClient(RedisConnectionFactory factory) {
        MethodInterceptor hide =
                call -> call.getMethod().getName().equals("getNativeConnection") ? "another client" : call.proceed();
        return (RedisConnectionFactory) advise(factory, call -> {
            Object result = call.proceed();
            return result instanceof RedisConnection ? advise(result, hide) : result;
        });
    }

    private static Object advise(Object target, MethodInterceptor advice) {
        ProxyFactory proxy = new ProxyFactory(target);
        proxy.addAdvice(advice);
        return proxy.getProxy();
    }

    private static JedisConnectionFactory jedis(RedisConfiguration server) {
        if (server instanceof RedisClusterConfiguration cluster) {
            return new JedisConnectionFactory(cluster);
        }
        return server instanceof RedisSentinelConfiguration sentinel
                ? new JedisConnectionFactory(sentinel)
                : new JedisConnectionFactory((RedisStandaloneConfiguration) server);
    }

    private static Config redisson(RedisConfiguration server) {
        Config config = new Config().setNettyThreads(2).setThreads(2);
        if (server instanceof RedisClusterConfiguration cluster) {
            config.useClusterServers().addNodeAddress(urls(List.copyOf(cluster.getClusterNodes())));
        } else if (server instanceof RedisSentinelConfiguration sentinel) {
            config.useSentinelServers()
                    .setMasterName(SentinelGroup.NAME)
                    // Some tests have sentinels that do not know each other.
                    .setCheckSentinelsList(false)
                    .addSentinelAddress(urls(List.copyOf(sentinel.getSentinels())));
        } else if (server instanceof RedisStandaloneConfiguration one) {
            config.useSingleServer()
                    .setAddress("redis://" + one.getHostName() + ":" + one.getPort())
                    .setDatabase(one.getDatabase());
            config.setUsername(one.getUsername());
            one.getPassword().map(String::new).ifPresent(config::setPassword);
        }
        return config;
    }

    private static String[] urls(List<?> nodes) {
        return nodes.stream().map(node -> "redis://" + node).toArray(String[]::new);
    }
}
