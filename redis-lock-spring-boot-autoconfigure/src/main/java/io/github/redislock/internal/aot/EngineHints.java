package io.github.redislock.internal.aot;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.util.ClassUtils;

/**
 * Hints for the scripts that the engine loads, and for what the drivers and the health indicator use by reflection.
 * Client classes are given by name, because any of them may be absent.
 */
final class EngineHints implements RuntimeHintsRegistrar {

    private static final String SPRING_DATA = "org.springframework.data.redis.connection.";

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources().registerPattern("io/github/redislock/internal/store/*.lua");
        hints.resources().registerPattern("io/github/redislock/guard/*.sql");
        for (String boot :
                List.of("org.springframework.boot.health.contributor.", "org.springframework.boot.actuate.health.")) {
            if (ClassUtils.isPresent(boot + "HealthIndicator", loader)) {
                hints.proxies().registerJdkProxy(TypeReference.of(boot + "HealthIndicator"));
                for (String type : List.of("HealthIndicator", "Health", "Health$Builder")) {
                    hints.reflection()
                            .registerType(TypeReference.of(boot + type), MemberCategory.INVOKE_PUBLIC_METHODS);
                }
            }
        }
        hints.reflection()
                .registerType(
                        TypeReference.of(SPRING_DATA + "lettuce.LettuceConnectionFactory"),
                        type -> type.withField("configuration"))
                .registerType(
                        TypeReference.of(SPRING_DATA + "jedis.JedisConnectionFactory"),
                        type -> type.withMethod(
                                "createClientConfig",
                                TypeReference.listOf(int.class, String.class, RedisPassword.class),
                                ExecutableMode.INVOKE))
                .registerTypeIfPresent(loader, "redis.clients.jedis.UnifiedJedis", type -> type.withField("provider"))
                .registerTypeIfPresent(
                        loader,
                        "org.redisson.spring.data.connection.RedissonConnection",
                        type -> type.withField("executorService")
                                .withConstructor(
                                        List.of(TypeReference.of("org.redisson.api.RedissonClient")),
                                        ExecutableMode.INVOKE));
    }
}
