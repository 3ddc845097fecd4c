package io.github.redislock.autoconfigure;

import io.github.redislock.fixtures.RedisServer;
import java.util.function.Predicate;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

/** Application contexts made from the imports files, as Boot would find them. */
public final class Applications {
    static final Class<?>[] OURS = listed(name -> name.startsWith("io.github.redislock."));

    private Applications() {}

    /** Boot's Redis on this port, and all of our auto-configuration. */
    public static ApplicationContextRunner on(int port) {
        return withoutLocks(port).withConfiguration(AutoConfigurations.of(OURS));
    }

    static ApplicationContextRunner withoutLocks(int port) {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(listed(name -> name.matches(".*\\.(Data)?RedisAutoConfiguration"))))
                .withPropertyValues("spring.data.redis.host=" + RedisServer.HOST, "spring.data.redis.port=" + port);
    }

    private static Class<?>[] listed(Predicate<String> wanted) {
        return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(wanted)
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new);
    }
}
