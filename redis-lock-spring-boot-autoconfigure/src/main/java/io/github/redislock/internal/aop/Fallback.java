package io.github.redislock.internal.aop;

import io.github.redislock.LockBusyException;
import io.github.redislock.internal.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The method that is called instead of one whose lock is busy. */
final class Fallback {
    private final Method method;
    private final Class<?> beanClass;

    private Fallback(Method method, Class<?> beanClass) {
        this.method = method;
        this.beanClass = beanClass;
    }

    static Fallback find(Declaration declaration, String name) {
        String label = "fallback " + Text.quote(name);
        if (declaration.isSuspending()) {
            throw new IllegalArgumentException(label + " cannot be used on a suspending function");
        }
        Class<?> beanClass = declaration.beanClass();
        Method found = Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(beanClass))
                .filter(candidate -> candidate.getName().equals(name) && !candidate.isSynthetic())
                .filter(candidate -> !candidate.equals(declaration.implementation()))
                .filter(candidate -> takesTheArguments(candidate, declaration))
                .max(Comparator.comparingInt(Method::getParameterCount))
                .orElseThrow(() -> new IllegalArgumentException(label + " is not a method of " + beanClass.getName()
                        + " with the same parameters. It may have a LockBusyException as an extra last parameter"));
        ResolvableType result = ResolvableType.forMethodReturnType(found, beanClass);
        if (!fits(result, declaration.resultType())) {
            throw new IllegalArgumentException(
                    label + " returns " + result + ", but the method returns " + declaration.resultType());
        }
        if (Declaration.findAll(beanClass).containsKey(found)) {
            throw new IllegalArgumentException(label + " must not have @RedisLocked itself");
        }
        return new Fallback(found, beanClass);
    }

    /** Goes through the proxy where that is possible, so that the fallback's own {@code @Transactional} applies. */
    @Nullable
    Object invoke(ProxyMethodInvocation invocation, LockBusyException busy) throws Throwable {
        @Nullable Object[] arguments = Arrays.copyOf(invocation.getArguments(), method.getParameterCount());
        if (arguments.length > invocation.getArguments().length) {
            arguments[arguments.length - 1] = busy;
        }
        Object proxy = invocation.getProxy();
        Method exposed =
                beanClass.isInstance(proxy) ? method : ClassUtils.getInterfaceMethodIfPossible(method, beanClass);
        boolean proxied = exposed.getDeclaringClass().isInstance(proxy)
                && (exposed.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) == 0;
        return proxied
                ? AopUtils.invokeJoinpointUsingReflection(proxy, exposed, arguments)
                : AopUtils.invokeJoinpointUsingReflection(invocation.getThis(), method, arguments);
    }

    private static boolean takesTheArguments(Method candidate, Declaration declaration) {
        Method original = declaration.implementation();
        int count = original.getParameterCount();
        Class<?>[] parameters = candidate.getParameterTypes();
        return (parameters.length == count
                        || (parameters.length == count + 1 && parameters[count] == LockBusyException.class))
                && IntStream.range(0, count)
                        .allMatch(i ->
                                parameterType(candidate, i, declaration) == parameterType(original, i, declaration));
    }

    private static Class<?> parameterType(Method method, int index, Declaration declaration) {
        return ResolvableType.forMethodParameter(method, index, declaration.beanClass())
                .toClass();
    }

    /** A type variable of one method is never assignable to that of another, so there only the classes are compared. */
    private static boolean fits(ResolvableType given, ResolvableType wanted) {
        return wanted.toClass().isAssignableFrom(given.toClass())
                && (wanted.hasUnresolvableGenerics() || wanted.resolve() == null || wanted.isAssignableFrom(given));
    }
}
