package io.github.redislock.internal.link.driver;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.util.ReflectionUtils;

/** Every private member of a client that a driver must use. {@code EngineHints} lists them too. */
final class PrivateAccess {

    private PrivateAccess() {}

    /**
     * No getter shows a static master/replica configuration, and {@code getStandaloneConfiguration()} may be a
     * placeholder.
     */
    static RedisConfiguration serversOfLettuce(RedisConnectionFactory factory) {
        return (RedisConfiguration) read(factory, "configuration");
    }

    /** Each version of Spring Data adds settings and customizers that a copy of this method would miss. */
    static Object clientConfigOfJedis(
            RedisConnectionFactory factory, int database, @Nullable String user, RedisPassword password) {
        Method create = requireNonNull(ReflectionUtils.findMethod(
                factory.getClass(), "createClientConfig", int.class, String.class, RedisPassword.class));
        ReflectionUtils.makeAccessible(create);
        return requireNonNull(ReflectionUtils.invokeMethod(create, factory, database, user, password));
    }

    /** The pool under a {@code UnifiedJedis}, whose own calls are sent again after a failure. */
    static Object providerOfJedis(Object client) {
        return read(client, "provider");
    }

    /** A {@code RedissonConnection} always starts with the executor of the application's pool. */
    static void setExecutorOfRedisson(RedisConnection connection, Object executor) {
        new DirectFieldAccessor(connection).setPropertyValue("executorService", executor);
    }

    private static Object read(Object owner, String field) {
        return requireNonNull(new DirectFieldAccessor(owner).getPropertyValue(field));
    }
}
