package io.github.redislock.internal.aop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** How a method is called under its lock, which depends on when its work ends. */
interface Call {

    /** Makes the call. The argument of {@code attempts} is the same object for all the tries of one call. */
    @Nullable
    Object make(ProxyMethodInvocation invocation, Function<Object, Attempt> attempts) throws Throwable;

    /** Whether the lock is taken after the call has returned, perhaps on another thread. */
    default boolean takesTheLockLater() {
        return false;
    }

    /** A method that {@code skips} needs a result that can be empty. */
    static Call of(Declaration declaration, boolean skips) {
        ResolvableType resultType = declaration.resultType();
        Class<?> result = resultType.toClass();
        if (skips && result.isPrimitive() && result != void.class) {
            throw new IllegalArgumentException("skipWhenBusy has no " + result
                    + " to return for a skipped call. Return an Optional, a wrapper type or nothing");
        }
        UnfinishedWork unfinished = new UnfinishedWork(declaration);
        ClassLoader loader = Call.class.getClassLoader();
        if (declaration.isSuspending()) {
            // Without it Spring's proxies return at the first suspension.
            if (!ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", loader)) {
                throw new IllegalArgumentException("a suspending function needs kotlinx-coroutines-reactor");
            }
            return ReactiveCall.suspending(declaration, unfinished, skips);
        }
        if (result == CompletableFuture.class || result == CompletionStage.class || result == Future.class) {
            unfinished.refuseType(resultType.getGeneric());
            return new StageCall(declaration, unfinished);
        }
        if (!Future.class.isAssignableFrom(result) && ClassUtils.isPresent("reactor.core.publisher.Flux", loader)) {
            Call reactive = ReactiveCall.returning(resultType, unfinished);
            if (reactive != null) {
                return reactive;
            }
        }
        unfinished.refuseType(resultType);
        return new SynchronousCall(result, unfinished);
    }
}
