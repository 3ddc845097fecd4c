package io.github.redislock.internal.actuator;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.front.Inspector;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/** Makes the health indicator as a proxy, because Boot 3.5 and Boot 4 have the same types in different packages. */
final class HealthIndicatorFactory<T> implements FactoryBean<T> {

    private static final List<String> INDICATORS = List.of(
            "org.springframework.boot.health.contributor.HealthIndicator",
            "org.springframework.boot.actuate.health.HealthIndicator");

    private final Class<T> indicator;
    private final Supplier<RedisLockTemplate> locks;

    HealthIndicatorFactory(Class<T> indicator, Supplier<RedisLockTemplate> locks) {
        this.indicator = indicator;
        this.locks = locks;
    }

    /** This Boot version's {@code HealthIndicator}, if the application has it. */
    static Optional<Class<?>> indicatorType(@Nullable ClassLoader loader) {
        return INDICATORS.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .findFirst()
                .map(name -> ClassUtils.resolveClassName(name, loader));
    }

    @Override
    public Class<T> getObjectType() {
        return indicator;
    }

    @Override
    public T getObject() {
        return indicator.cast(Proxy.newProxyInstance(
                indicator.getClassLoader(), new Class<?>[] {indicator}, (self, method, args) -> {
                    if (method.isDefault()) {
                        return InvocationHandler.invokeDefault(self, method, args);
                    }
                    return switch (method.getName()) {
                        case "health" -> health(method.getReturnType());
                        case "equals" -> self == args[0];
                        default -> method.invoke(this, args);
                    };
                }));
    }

    private Object health(Class<?> health) throws ReflectiveOperationException {
        Engine engine = Engine.of(locks.get());
        Optional<String> problem = engine == null ? Optional.empty() : new Inspector(engine).problem();
        Object builder = health.getMethod(problem.isPresent() ? "down" : "up").invoke(null);
        if (problem.isPresent()) {
            builder.getClass()
                    .getMethod("withDetail", String.class, Object.class)
                    .invoke(builder, "reason", problem.get());
        }
        return builder.getClass().getMethod("build").invoke(builder);
    }
}
