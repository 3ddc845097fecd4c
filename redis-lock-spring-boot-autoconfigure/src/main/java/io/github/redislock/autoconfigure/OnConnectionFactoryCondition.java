package io.github.redislock.autoconfigure;

import java.util.Objects;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Looks for any connection factory. Boot's bean conditions miss the lock's own, which is not a default candidate. */
final class OnConnectionFactoryCondition extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String[] factories = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                Objects.requireNonNull(context.getBeanFactory()), RedisConnectionFactory.class, true, false);
        return factories.length > 0
                ? ConditionOutcome.match("found a RedisConnectionFactory bean")
                : ConditionOutcome.noMatch("there is no RedisConnectionFactory bean");
    }
}
