package io.github.redislock.internal.aop;

import io.github.redislock.Lease;
import io.github.redislock.reactor.ReactorLocks;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A method whose work begins at subscription. The body itself is called only then, under the lock, because it may do
 * part of the work while it builds its publisher.
 *
 * @param unfinished checks a single value. Null for a stream, because its inner streams get their elements while the
 *     lock is held.
 */
record ReactiveCall(
        Function<Object, Publisher<?>> toPublisher,
        Function<Flux<Object>, Object> toResult,
        @Nullable UnfinishedWork unfinished)
        implements Call {

    /** Null unless Spring can turn this type into a publisher and back. */
    static @Nullable Call returning(ResolvableType type, UnfinishedWork unfinished) {
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type.toClass());
        if (adapter == null || !type.toClass().isAssignableFrom(adapter.getReactiveType())) {
            return null;
        }
        if (adapter.isMultiValue()) {
            return new ReactiveCall(adapter::toPublisher, adapter::fromPublisher, null);
        }
        unfinished.refuseType(type.getGeneric());
        return new ReactiveCall(
                adapter::toPublisher, locked -> adapter.fromPublisher(locked.singleOrEmpty()), unfinished);
    }

    /** Spring's proxies hand a suspending function to advice as a publisher, and expect one back. */
    static Call suspending(Declaration declaration, UnfinishedWork unfinished, boolean skips) {
        Class<?> type = declaration.resultType().toClass();
        boolean many = type.getName().equals("kotlinx.coroutines.flow.Flow")
                || (Publisher.class.isAssignableFrom(type) && !Mono.class.isAssignableFrom(type));
        boolean needsValue = !many && type != void.class && !type.getName().equals("kotlin.Unit");
        if (skips && needsValue && !new MethodParameter(declaration.implementation(), -1).isOptional()) {
            throw new IllegalArgumentException(
                    "skipWhenBusy returns null for a skipped call. Make the result nullable");
        }
        return new ReactiveCall(
                result -> result instanceof Publisher<?> publisher ? publisher : Mono.just(result),
                locked -> many ? locked : locked.singleOrEmpty(),
                many ? null : unfinished);
    }

    @Override
    public boolean takesTheLockLater() {
        return true;
    }

    /** A retry subscribes again with the same context. Spring's scheduler gives each tick a new one. */
    @Override
    public Object make(ProxyMethodInvocation invocation, Function<Object, Attempt> attempts) {
        return toResult.apply(Flux.deferContextual(context -> {
            Attempt attempt = attempts.apply(context);
            return locked(attempt, 0, invocation)
                    .onErrorResume(attempt::isSkippedBy, busy -> publisherOf(() -> attempt.substitute(busy)));
        }));
    }

    private Flux<Object> locked(Attempt attempt, int depth, ProxyMethodInvocation invocation) {
        return ReactorLocks.flux(attempt.lock(depth), lease -> {
            Flux<Object> work = attempt.took(depth)
                    ? proceed(invocation).contextWrite(context -> context.put(Lease.class, lease))
                    : locked(attempt, depth + 1, invocation);
            return work.doOnComplete(() -> attempt.ended(lease, null))
                    .doOnError(failure -> attempt.ended(lease, failure));
        });
    }

    private Flux<Object> proceed(ProxyMethodInvocation invocation) {
        // An invocation passes its inner advice only once, so a retry would lose its transaction without the clone.
        // AspectJ advice looks for the invocation in a thread-local, and this is another thread.
        Flux<Object> work = publisherOf(() -> ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone()));
        return unfinished == null ? work : work.doOnNext(unfinished::refuseValue);
    }

    private Flux<Object> publisherOf(Body body) {
        try {
            Object result = body.call();
            return result == null ? Flux.empty() : Flux.from(toPublisher.apply(result));
        } catch (Throwable e) {
            return Flux.error(e);
        }
    }

    private interface Body {
        @Nullable
        Object call() throws Throwable;
    }
}
