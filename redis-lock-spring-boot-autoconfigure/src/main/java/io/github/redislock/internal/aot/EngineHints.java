package io.github.redislock.internal.aot;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.data.redis.connection.RedisConnection;

/** The scripts that the engine loads, and the fields and proxies that its links use. Clients are named, as any may be absent. */
final class EngineHints implements RuntimeHintsRegistrar {
    private static final String LETTUCE_FACTORY =
            "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory";
    private static final TypeReference JEDIS_CONFIGURATION =
            TypeReference.of("org.springframework.data.redis.connection.jedis.JedisClientConfiguration");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources().registerPattern("io/github/redislock/internal/store/*.lua");
        hints.reflection()
                .registerType(TypeReference.of(LETTUCE_FACTORY), type -> type.withField("configuration"))
                .registerTypeIfPresent(loader, "redis.clients.jedis.UnifiedJedis", type -> type.withField("provider"))
                .registerTypeIfPresent(loader, "redis.clients.jedis.Connection", type -> type.withField("socket"))
                .registerType(JEDIS_CONFIGURATION, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.proxies().registerJdkProxy(RedisConnection.class).registerJdkProxy(JEDIS_CONFIGURATION);
    }
}
