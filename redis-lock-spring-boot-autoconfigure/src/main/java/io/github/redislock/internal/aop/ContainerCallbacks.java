package io.github.redislock.internal.aop;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.util.ClassUtils;

/** Knows the methods that Spring calls on a bean itself, and not on its proxy. */
final class ContainerCallbacks {
    private static final Set<String> ANNOTATIONS = Set.of(
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "jakarta.annotation.Resource",
            "jakarta.inject.Inject",
            "javax.annotation.PostConstruct",
            "javax.annotation.PreDestroy",
            "org.springframework.beans.factory.annotation.Autowired",
            "org.springframework.beans.factory.annotation.Value");

    private ContainerCallbacks() {}

    static void refuse(Declaration declaration, @Nullable BeanDefinition definition) {
        Method method = declaration.implementation();
        if (isAnnotatedAsCallback(method)
                || implementsCallback(method, declaration.beanClass())
                || (method.getParameterCount() == 0
                        && definition instanceof AbstractBeanDefinition named
                        && lifecycleMethods(named, declaration.beanClass()).contains(method.getName()))) {
            throw new IllegalStateException(declaration
                    + ": Spring calls injection and lifecycle methods past the proxy, so it would run unlocked. Use"
                    + " RedisLockOperations, or move the work to an ApplicationRunner");
        }
    }

    /** A {@code @Bean} method may have {@code @Autowired} too, and is called through the proxy. */
    private static boolean isAnnotatedAsCallback(Method method) {
        return Types.isAnnotated(method, ANNOTATIONS)
                && !Types.isAnnotated(method, Set.of("org.springframework.context.annotation.Bean"));
    }

    private static boolean implementsCallback(Method method, Class<?> beanClass) {
        return ClassUtils.getAllInterfacesForClassAsSet(beanClass).stream()
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(declared -> declared.getDeclaringClass() == InitializingBean.class
                        || declared.getDeclaringClass() == DisposableBean.class
                        || Arrays.asList(declared.getDeclaringClass().getInterfaces())
                                .contains(Aware.class))
                .anyMatch(declared -> declared.getName().equals(method.getName())
                        && Arrays.equals(declared.getParameterTypes(), method.getParameterTypes()));
    }

    private static List<String> lifecycleMethods(AbstractBeanDefinition definition, Class<?> beanClass) {
        String[] destroy = definition.getDestroyMethodNames();
        boolean inferred = AbstractBeanDefinition.INFER_METHOD.equals(definition.getDestroyMethodName());
        if (inferred || (destroy == null && AutoCloseable.class.isAssignableFrom(beanClass))) {
            destroy = new String[] {ClassUtils.hasMethod(beanClass, "close") ? "close" : "shutdown"};
        }
        return Stream.of(definition.getInitMethodNames(), destroy)
                .filter(Objects::nonNull)
                .flatMap(Arrays::stream)
                .toList();
    }
}
