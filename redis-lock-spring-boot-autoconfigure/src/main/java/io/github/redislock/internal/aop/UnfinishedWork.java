package io.github.redislock.internal.aop;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses a result whose work would continue after the release. The declared type is checked at start-up. The value is
 * checked at each call, because a type such as {@code ResponseEntity<?>} does not show it.
 */
public final class UnfinishedWork {
    /** Results that carry another value, and the method that returns it. */
    public static final Map<String, String> WRAPPERS = Map.of(
            "org.springframework.http.HttpEntity", "getBody",
            "org.springframework.web.reactive.result.view.Rendering", "modelAttributes",
            "org.springframework.web.reactive.result.view.FragmentsRendering", "fragments",
            "org.springframework.web.reactive.function.server.EntityResponse", "entity",
            "org.springframework.web.reactive.function.server.RenderingResponse", "model",
            "org.springframework.web.servlet.function.EntityResponse", "entity");

    private static final Set<String> RUN_LATER = Set.of(
            "java.util.concurrent.Callable",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Future",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.flow.Flow",
            "kotlinx.coroutines.Job",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody",
            "org.springframework.web.servlet.function.AsyncServerResponse",
            "org.springframework.web.servlet.function.SseServerResponse",
            "org.springframework.web.servlet.function.StreamingServerResponse");

    /** A message converter pulls their elements after the controller has returned. */
    private static final Set<String> READ_LATER = Set.of("java.util.stream.BaseStream", "java.util.Iterator");

    private static final ClassValue<Kind> KINDS = new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
            return new Kind(
                    Types.isA(type, RUN_LATER)
                            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null,
                    Types.isA(type, READ_LATER),
                    contentGetter(type));
        }
    };

    private final Declaration declaration;
    private final boolean controller;

    UnfinishedWork(Declaration declaration) {
        this.declaration = declaration;
        this.controller = declaration.handlesRequests();
    }

    private record Kind(
            boolean runsLater,
            boolean isReadLater,
            @Nullable Method contentGetter) {}

    /** @param value the type of the result, or of what its future or publisher gives */
    void refuseType(ResolvableType value) {
        Class<?> type = value.toClass();
        if (isUnfinished(type)) {
            throw new IllegalArgumentException(reason(declaration.resultType().toString()));
        }
        if (KINDS.get(type).contentGetter() != null && value.hasGenerics()) {
            refuseType(value.getGeneric());
        }
    }

    void refuseValue(@Nullable Object result) {
        IllegalStateException refusal = refusalOf(result);
        if (refusal != null) {
            throw refusal;
        }
    }

    @Nullable
    IllegalStateException refusalOf(@Nullable Object result) {
        Object unfinished = find(result, controller);
        return unfinished == null
                ? null
                : new IllegalStateException(
                        declaration + ": " + reason(unfinished.getClass().getName()));
    }

    /** @param model whether a map here is a view's model, whose attributes WebFlux resolves later */
    private @Nullable Object find(@Nullable Object value, boolean model) {
        if (value == null || isDone(value)) {
            return null;
        }
        if (isUnfinished(value.getClass())) {
            return value;
        }
        if (value instanceof Map<?, ?> attributes) {
            return model
                    ? attributes.values().stream()
                            .filter(attribute -> find(attribute, false) != null)
                            .findAny()
                            .orElse(null)
                    : null;
        }
        if (value instanceof Optional<?> optional) {
            return find(optional.orElse(null), model);
        }
        Method getter = KINDS.get(value.getClass()).contentGetter();
        return getter == null ? null : find(ReflectionUtils.invokeMethod(getter, value), true);
    }

    private boolean isUnfinished(Class<?> type) {
        Kind kind = KINDS.get(type);
        return kind.runsLater() || (controller && kind.isReadLater());
    }

    private static boolean isDone(Object value) {
        return value instanceof CompletionStage<?> stage
                ? stage.toCompletableFuture().isDone()
                : value instanceof Future<?> future && future.isDone();
    }

    private static @Nullable Method contentGetter(Class<?> type) {
        for (Map.Entry<String, String> wrapper : WRAPPERS.entrySet()) {
            if (Types.isA(type, Set.of(wrapper.getKey()))) {
                Class<?> declaring = ClassUtils.resolveClassName(wrapper.getKey(), type.getClassLoader());
                return Objects.requireNonNull(ReflectionUtils.findMethod(declaring, wrapper.getValue()));
            }
        }
        return null;
    }

    private static String reason(String type) {
        return "the lock cannot be held to the end of the work behind a " + type
                + ". Return a finished value, or declare the result as a CompletableFuture, a Mono or a Flux of finished"
                + " values. Other publishers need reactor-core, and a Kotlin Flow needs kotlinx-coroutines-reactor";
    }
}
