package io.github.redislock.internal.micrometer;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.monitor.Monitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/**
 * Connects the template to the application's registries. They are looked up once all beans exist, so this need not name
 * Boot's metrics auto-configurations, which moved in Boot 4.
 */
@AutoConfiguration(after = RedisLockAutoConfiguration.class)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnSingleCandidate(RedisLockTemplate.class)
public final class RedisLockMetricsAutoConfiguration {

    RedisLockMetricsAutoConfiguration() {}

    @Bean
    SmartInitializingSingleton redisLockMeters(RedisLockTemplate locks, ObjectProvider<MeterRegistry> registries) {
        return () -> registries.ifUnique(
                registry -> monitor(locks).ifPresent(monitor -> LockMeters.bind(monitor, registry)));
    }

    @Bean
    SmartInitializingSingleton redisLockObservations(
            RedisLockTemplate locks,
            ObjectProvider<ObservationRegistry> registries,
            ObjectProvider<ObservationHandler<?>> handlers,
            Environment environment) {
        return () -> registries.ifUnique(registry -> {
            if (Binder.get(environment)
                    .bind("redis-lock.observations", Boolean.class)
                    .orElseGet(() -> !onlyMeters(handlers.stream().toList()))) {
                monitor(locks).ifPresent(monitor -> monitor.observe(new LockObservations(registry)));
            }
        });
    }

    /** Empty for a mock. */
    private static Optional<Monitor> monitor(RedisLockTemplate locks) {
        return Optional.ofNullable(Engine.of(locks)).map(Engine::monitor);
    }

    /**
     * Recognises Boot's set-up without a tracer. There, observations would only repeat the timers, at several times
     * their cost.
     */
    private static boolean onlyMeters(List<ObservationHandler<?>> handlers) {
        return !handlers.isEmpty() && handlers.stream().allMatch(MeterObservationHandler.class::isInstance);
    }
}
