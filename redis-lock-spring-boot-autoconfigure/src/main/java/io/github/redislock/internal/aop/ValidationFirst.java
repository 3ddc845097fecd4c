package io.github.redislock.internal.aop;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Validates the arguments of a locked method before the lock, so that an invalid call takes none.
 *
 * <p>Spring appends validation to a proxy after all ordered advice. It stays there too, so that an invalid result still
 * rolls the transaction back. This processor has no order, which makes it run after the one that adds validation.
 */
public final class ValidationFirst implements BeanPostProcessor {
    private static final Set<String> VALIDATION =
            Set.of("org.springframework.validation.beanvalidation.MethodValidationInterceptor");

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        List<Advised> proxies = Stream.iterate(bean, Advised.class::isInstance, AopProxyUtils::getSingletonTarget)
                .map(Advised.class::cast)
                .toList();
        for (Advised proxy : proxies) {
            RedisLockedAdvisor lock = RedisLockedAdvisor.of(proxy);
            if (lock != null && !proxy.isFrozen()) {
                proxies.stream()
                        .flatMap(each -> Arrays.stream(each.getAdvisors()))
                        .map(Advisor::getAdvice)
                        .filter(advice -> Types.isA(advice.getClass(), VALIDATION))
                        .findFirst()
                        .ifPresent(validation -> proxy.addAdvisor(
                                proxy.indexOf(lock), new DefaultPointcutAdvisor(lock.getPointcut(), validation)));
                break;
            }
        }
        return bean;
    }
}
