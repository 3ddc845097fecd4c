package io.github.redislock.internal.aot;

import io.github.redislock.RedisLocked;
import io.github.redislock.internal.aop.UnfinishedWork;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.ReflectionUtils.MethodFilter;

/**
 * Lets the expressions of {@code @RedisLocked} call their arguments' methods and follow their properties, and lets it
 * call its fallback and look into results.
 */
final class LockedArgumentHints implements BeanRegistrationAotProcessor {
    private static final MethodFilter LOCKED = method -> AnnotatedElementUtils.hasAnnotation(method, RedisLocked.class);

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Set<Method> methods = MethodIntrospector.selectMethods(bean.getBeanClass(), LOCKED);
        if (methods.isEmpty()) {
            return null;
        }
        return (generation, code) -> {
            ReflectionHints hints = generation.getRuntimeHints().reflection();
            UnfinishedWork.WRAPPERS.forEach((type, getter) -> hints.registerTypeIfPresent(
                    bean.getBeanClass().getClassLoader(),
                    type,
                    hint -> hint.withMethod(getter, List.of(), ExecutableMode.INVOKE)));
            for (Method method : methods) {
                registerFallback(hints, bean.getBeanClass(), method);
                new BindingReflectionHintsRegistrar().registerReflectionHints(hints, method.getGenericParameterTypes());
                for (Class<?> type : method.getParameterTypes()) {
                    if (!type.isPrimitive()) {
                        hints.registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
                    }
                }
            }
        };
    }

    private static void registerFallback(ReflectionHints hints, Class<?> beanClass, Method method) {
        RedisLocked locked =
                Objects.requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method, RedisLocked.class));
        ReflectionUtils.doWithMethods(
                beanClass,
                fallback -> hints.registerMethod(fallback, ExecutableMode.INVOKE),
                candidate -> candidate.getName().equals(locked.fallback()));
    }
}
