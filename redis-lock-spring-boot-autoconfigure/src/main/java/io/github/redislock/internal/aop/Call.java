package io.github.redislock.internal.aop;

import io.github.redislock.RedisLock;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** How a method is called under its lock, which depends on when its work ends. */
interface Call {

    /** Results whose work goes on after the return. Names, as their libraries are optional. */
    Set<String> UNFINISHED = Set.of(
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Future",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.flow.Flow",
            "kotlinx.coroutines.Job",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    @Nullable
    Object under(RedisLock lock, MethodInvocation invocation) throws Throwable;

    static Call of(Declaration declaration, boolean skipWhenBusy) {
        ResolvableType resultType = declaration.resultType();
        Class<?> result = resultType.toClass();
        if (skipWhenBusy && result.isPrimitive() && result != void.class) {
            throw new IllegalArgumentException("skipWhenBusy has no " + result
                    + " to return for a skipped call. Return an Optional, a wrapper type or nothing");
        }
        ClassLoader loader = Call.class.getClassLoader();
        if (isSuspending(declaration.implementation())) {
            // Without it Spring's proxies return at the first suspension.
            if (!ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", loader)) {
                throw new IllegalArgumentException("a suspending function needs kotlinx-coroutines-reactor");
            }
            return ReactiveCall.suspending(declaration, skipWhenBusy);
        }
        if (result == CompletableFuture.class || result == CompletionStage.class || result == Future.class) {
            return new StageCall(declaration, skipWhenBusy);
        }
        if (!Future.class.isAssignableFrom(result) && ClassUtils.isPresent("reactor.core.publisher.Flux", loader)) {
            Call reactive = ReactiveCall.returning(result, skipWhenBusy);
            if (reactive != null) {
                return reactive;
            }
        }
        boolean entity = isA(result, Set.of("org.springframework.http.HttpEntity"));
        if (isA(entity ? resultType.getGeneric().toClass() : result, UNFINISHED)) {
            throw new IllegalArgumentException("the lock cannot be held to the end of the work behind a " + resultType
                    + ". Return a CompletableFuture, a Mono or a Flux; other publishers need reactor-core, and a Kotlin"
                    + " Flow needs kotlinx-coroutines-reactor");
        }
        return new SynchronousCall(result, skipWhenBusy);
    }

    private static boolean isSuspending(Method method) {
        Class<?>[] parameters = method.getParameterTypes();
        return parameters.length > 0
                && parameters[parameters.length - 1].getName().equals("kotlin.coroutines.Continuation");
    }

    private static boolean isA(@Nullable Class<?> type, Set<String> names) {
        return type != null
                && (names.contains(type.getName())
                        || isA(type.getSuperclass(), names)
                        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> isA(parent, names)));
    }
}
