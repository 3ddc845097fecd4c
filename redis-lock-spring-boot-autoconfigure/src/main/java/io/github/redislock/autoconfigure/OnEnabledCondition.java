package io.github.redislock.autoconfigure;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads {@code enabled} as a boolean. A property condition would treat "yes", or a typo, as false. */
final class OnEnabledCondition extends SpringBootCondition {
    private static final String ENABLED = SettingNames.PREFIX + ".enabled";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        boolean enabled = !Boolean.FALSE.equals(Binder.get(context.getEnvironment())
                .bind(ENABLED, Boolean.class)
                .orElse(true));
        return new ConditionOutcome(enabled, ENABLED + " is " + enabled);
    }
}
