package io.github.redislock.internal.aop;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.annotation.AnnotationConfigurationException;
import org.springframework.core.env.PropertyResolver;

/** An annotated method with everything parsed and checked. */
record LockedMethod(Declaration declaration, LockChoice choice, LockOptions options, Call call) {

    static LockedMethod of(Declaration declaration, BeanFactory beans, PropertyResolver properties) {
        try {
            declaration.requireInterceptable();
            RedisLocked locked = declaration.annotation();
            return new LockedMethod(
                    declaration,
                    new LockChoice(locked, new Expressions(declaration, beans), properties),
                    new LockOptions(locked, properties),
                    Call.of(declaration, locked.skipWhenBusy()));
        } catch (IllegalArgumentException | AnnotationConfigurationException e) {
            // Start-up reports lead with the deepest cause, which has to name the method.
            IllegalStateException failure = new IllegalStateException(declaration + ": " + e.getMessage());
            failure.addSuppressed(e);
            throw failure;
        }
    }

    @Nullable
    Object invoke(RedisLockOperations locks, MethodInvocation invocation) throws Throwable {
        RedisLock lock = lockFor(locks, invocation.getArguments());
        return lock == null ? invocation.proceed() : call.under(lock, invocation);
    }

    private @Nullable RedisLock lockFor(RedisLockOperations locks, @Nullable Object[] arguments) {
        try {
            return choice.applies(arguments) ? options.applyTo(choice.choose(locks, arguments)) : null;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(declaration + ": " + e.getMessage(), e);
        }
    }
}
