package io.github.redislock.autoconfigure;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.core.type.MethodMetadata;

/**
 * Lets a child context share its parent's settings and template, so that calls between the two re-enter a lock. A child
 * with another key prefix has other locks, and gets beans of its own.
 */
final class OnOwnLocksCondition extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Class<?> type = ((MethodMetadata) metadata).getReturnTypeName().equals(RedisLockSettings.class.getName())
                ? RedisLockSettings.class
                : RedisLockOperations.class;
        if (!(Objects.requireNonNull(context.getBeanFactory()).getParentBeanFactory()
                        instanceof ListableBeanFactory parent)
                || BeanFactoryUtils.beanNamesForTypeIncludingAncestors(parent, type, true, false).length == 0) {
            return ConditionOutcome.match("no parent context has a " + type.getSimpleName());
        }
        String own = prefix(context.getEnvironment());
        return own == null || own.equals(prefix(parent.getBean(Environment.class)))
                ? ConditionOutcome.noMatch("the parent context has a " + type.getSimpleName())
                : ConditionOutcome.match("the key prefix is not that of the parent context");
    }

    private static @Nullable String prefix(Environment environment) {
        return Binder.get(environment)
                .bind(SettingNames.PREFIX + ".key-prefix", String.class)
                .orElse(null);
    }
}
