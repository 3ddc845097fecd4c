package io.github.redislock.internal.aop;

import io.github.redislock.RedisLockOperations;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ClassFilter;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Puts {@code @RedisLocked} methods under their locks. The pointcut only looks for annotations. It reads no property,
 * because AOT processing runs it at build time.
 */
public final class RedisLockedAdvisor implements PointcutAdvisor, Ordered, ApplicationContextAware {
    private final Map<Class<?>, Map<Method, Declaration>> declarations = new ConcurrentHashMap<>();
    private final Map<MethodClassKey, LockedMethod> methods = new ConcurrentHashMap<>();
    private final MethodInterceptor advice = this::invoke;
    private final Pointcut pointcut = new Annotated();
    private @Nullable ApplicationContext context;
    private volatile @Nullable NamedBeanHolder<RedisLockOperations> locks;

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = context;
    }

    /**
     * The lock is just outside transactions, which have the lowest precedence. Security and retries are outside the
     * lock.
     */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1;
    }

    @Override
    public Advice getAdvice() {
        return advice;
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
    }

    /** The proxy's advisor of this kind, if it has one. */
    static @Nullable RedisLockedAdvisor of(Advised proxy) {
        for (Advisor advisor : proxy.getAdvisors()) {
            if (advisor instanceof RedisLockedAdvisor locking) {
                return locking;
            }
        }
        return null;
    }

    Collection<Declaration> declarationsOf(Class<?> beanClass) {
        return declared(beanClass).values();
    }

    /** Fails if the declaration cannot work. */
    LockedMethod prepare(Declaration declaration) {
        ApplicationContext beans = Objects.requireNonNull(context);
        MethodClassKey key = new MethodClassKey(declaration.implementation(), declaration.beanClass());
        if (!methods.containsKey(key)) {
            // Not computeIfAbsent: a schedule's expression may create another bean, which comes here too.
            methods.putIfAbsent(
                    key,
                    LockedMethod.of(
                            declaration,
                            (ConfigurableBeanFactory) beans.getAutowireCapableBeanFactory(),
                            beans.getEnvironment()));
        }
        return Objects.requireNonNull(methods.get(key));
    }

    /** The bean is looked up late, because Spring creates advisors before it is safe to create other beans. */
    NamedBeanHolder<RedisLockOperations> locksFor(Declaration declaration) {
        NamedBeanHolder<RedisLockOperations> found = locks;
        if (found == null) {
            found = findLocks(declaration);
            locks = found;
        }
        return found;
    }

    private NamedBeanHolder<RedisLockOperations> findLocks(Declaration declaration) {
        ApplicationContext beans = Objects.requireNonNull(context);
        try {
            return beans.getAutowireCapableBeanFactory().resolveNamedBean(RedisLockOperations.class);
        } catch (NoUniqueBeanDefinitionException e) {
            throw new IllegalStateException(declaration + ": there are several RedisLockOperations beans, "
                    + Objects.requireNonNullElse(e.getBeanNamesFound(), List.of()) + ". Mark one @Primary");
        } catch (NoSuchBeanDefinitionException e) {
            String cause = beans.getEnvironment().getProperty("redis-lock.enabled", Boolean.class, true)
                    ? "there is no RedisLockOperations bean, which takes a RedisConnectionFactory"
                    : "redis-lock.enabled=false";
            throw new IllegalStateException(declaration + ": " + cause + ", and the method must not run unlocked");
        }
    }

    private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        if (Stubbing.isUnderWay(target)) {
            return invocation.proceed();
        }
        Method called = invocation.getMethod();
        // A second auto-proxy creator puts a proxy around the first one, and both have this advice.
        Advised inner = target instanceof Advised proxy && of(proxy) != null ? proxy : null;
        Class<?> beanClass = inner != null
                ? AopProxyUtils.ultimateTargetClass(inner)
                : target == null ? called.getDeclaringClass() : target.getClass();
        MethodClassKey key = new MethodClassKey(called, beanClass);
        LockedMethod method = methods.get(key);
        if (method == null) {
            method = prepare(Objects.requireNonNull(find(called, beanClass)));
            methods.put(key, method);
        }
        return inner != null && !method.canBeInterceptedTwice()
                ? invocation.proceed()
                : method.invoke(locksFor(method.declaration()).getBeanInstance(), (ProxyMethodInvocation) invocation);
    }

    private @Nullable Declaration find(Method method, Class<?> beanClass) {
        return declared(beanClass).get(AopUtils.getMostSpecificMethod(method, beanClass));
    }

    private Map<Method, Declaration> declared(Class<?> beanClass) {
        return declarations.computeIfAbsent(ClassUtils.getUserClass(beanClass), Declaration::findAll);
    }

    private final class Annotated extends StaticMethodMatcherPointcut {

        @Override
        public ClassFilter getClassFilter() {
            return beanClass -> !declared(beanClass).isEmpty();
        }

        @Override
        public boolean matches(Method method, Class<?> beanClass) {
            return find(method, beanClass) != null;
        }
    }
}
