package io.github.redislock.internal.micrometer;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.RedisLockAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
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
        return () -> registries.ifUnique(registry -> LockMeters.bind(locks.monitor(), registry));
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
                locks.monitor().observe(new LockObservations(registry));
            }
        });
    }

    /** Boot's set-up without a tracer. Observations would only repeat the timers, at several times their cost. */
    private static boolean onlyMeters(List<ObservationHandler<?>> handlers) {
        return !handlers.isEmpty() && handlers.stream().allMatch(MeterObservationHandler.class::isInstance);
    }
}
