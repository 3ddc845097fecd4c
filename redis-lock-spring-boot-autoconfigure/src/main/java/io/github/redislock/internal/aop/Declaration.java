package io.github.redislock.internal.aop;

import io.github.redislock.RedisLocked;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A place where {@code @RedisLocked} is written, as a bean class sees it.
 *
 * @param annotated the method that has the annotation, perhaps in an interface or a superclass
 * @param implementation the method that a call runs
 */
record Declaration(Class<?> beanClass, Method annotated, Method implementation) {
    private static final Set<String> MAPPINGS = Set.of(
            "org.springframework.web.bind.annotation.RequestMapping",
            "org.springframework.web.service.annotation.HttpExchange");
    private static final Set<String> RESPONSES = Set.of(
            "org.springframework.web.reactive.function.server.ServerResponse",
            "org.springframework.web.servlet.function.ServerResponse");

    /**
     * Finds the declarations, keyed by implementation. The nearest annotation wins. The usual search upwards from each
     * implementation would miss an interface that the bean class implements with an inherited method.
     */
    static Map<Method, Declaration> findAll(Class<?> beanClass) {
        Map<Method, Declaration> found = new LinkedHashMap<>();
        ReflectionUtils.MethodCallback collect = method -> {
            if (!method.isSynthetic() && MergedAnnotations.from(method).isPresent(RedisLocked.class)) {
                Method implementation = AopUtils.getMostSpecificMethod(method, beanClass);
                found.putIfAbsent(implementation, new Declaration(beanClass, method, implementation));
            }
        };
        for (Class<?> type = beanClass; type != null && type != Object.class; type = type.getSuperclass()) {
            ReflectionUtils.doWithLocalMethods(type, collect);
        }
        for (Class<?> type : ClassUtils.getAllInterfacesForClassAsSet(beanClass)) {
            ReflectionUtils.doWithMethods(type, collect);
        }
        return found;
    }

    RedisLocked annotation() {
        List<RedisLocked> all = MergedAnnotations.from(annotated).stream(RedisLocked.class)
                .map(MergedAnnotation::synthesize)
                .toList();
        if (all.size() > 1) {
            throw new IllegalArgumentException("the method has " + all.size()
                    + " of them, and only one would apply. Use each to take several locks");
        }
        return all.get(0);
    }

    /** For a suspending function, what it returns in Kotlin. */
    ResolvableType resultType() {
        return ResolvableType.forMethodReturnType(implementation, beanClass);
    }

    boolean isSuspending() {
        Class<?>[] parameters = implementation.getParameterTypes();
        return parameters.length > 0
                && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation");
    }

    /** Whether the result becomes an HTTP response: this is a controller's method, or a handler function. */
    boolean handlesRequests() {
        return (Types.isAnnotated(beanClass, Set.of(Controller.class.getName()))
                        && Types.isAnnotated(implementation, MAPPINGS))
                || Types.isA(resultType().toClass(), RESPONSES)
                || Types.isA(resultType().getGeneric().toClass(), RESPONSES);
    }

    void requireInterceptable() {
        int modifiers = implementation.getModifiers();
        // The methods of a JDK proxy, such as a repository, are final, but it is advised through its interfaces.
        int obstacles = Modifier.PRIVATE | Modifier.STATIC | (Proxy.isProxyClass(beanClass) ? 0 : Modifier.FINAL);
        if ((modifiers & obstacles) != 0) {
            throw new IllegalArgumentException("the method is " + Modifier.toString(modifiers & obstacles)
                    + ", so no proxy can intercept it and it would run unlocked");
        }
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !implementation.getDeclaringClass().getPackageName().equals(beanClass.getPackageName())) {
            throw new IllegalArgumentException("the method is private to another package than that of "
                    + beanClass.getName() + ", so no proxy can intercept it. Make it public");
        }
    }

    /** How each message about this declaration begins. */
    @Override
    public String toString() {
        return Arrays.stream(annotated.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(
                        ", ", "@RedisLocked on " + ClassUtils.getQualifiedMethodName(annotated) + "(", ")"));
    }
}
