package io.github.redislock.internal.aop;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLock;
import io.github.redislock.reactor.ReactorLocks;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A method whose work begins at subscription. The body itself is called only then, under the lock, as it may do part of the
 * work while it builds its publisher.
 */
record ReactiveCall(
        Function<Object, Publisher<?>> toPublisher, Function<Flux<Object>, Object> toResult, boolean skipWhenBusy)
        implements Call {

    /** Null unless Spring can turn this type into a publisher and back. */
    static @Nullable Call returning(Class<?> type, boolean skipWhenBusy) {
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        if (adapter == null || !type.isAssignableFrom(adapter.getReactiveType())) {
            return null;
        }
        return new ReactiveCall(
                adapter::toPublisher,
                locked -> adapter.fromPublisher(adapter.isMultiValue() ? locked : locked.singleOrEmpty()),
                skipWhenBusy);
    }

    /** Spring's proxies hand a suspending function to advice as a publisher, and expect one back. */
    static Call suspending(Declaration declaration, boolean skipWhenBusy) {
        Class<?> type = declaration.resultType().toClass();
        boolean many = type.getName().equals("kotlinx.coroutines.flow.Flow")
                || (Publisher.class.isAssignableFrom(type) && !Mono.class.isAssignableFrom(type));
        boolean needsValue = !many && type != void.class && !type.getName().equals("kotlin.Unit");
        if (skipWhenBusy && needsValue && !new MethodParameter(declaration.implementation(), -1).isOptional()) {
            throw new IllegalArgumentException(
                    "skipWhenBusy returns null for a skipped call. Make the result nullable");
        }
        return new ReactiveCall(
                result -> result instanceof Publisher<?> publisher ? publisher : Mono.just(result),
                locked -> many ? locked : locked.singleOrEmpty(),
                skipWhenBusy);
    }

    @Override
    public Object under(RedisLock lock, MethodInvocation invocation) {
        return toResult.apply(Flux.defer(() -> {
            AtomicBoolean began = new AtomicBoolean();
            Flux<Object> locked = ReactorLocks.flux(lock, lease -> {
                began.set(true);
                return proceed(invocation).contextWrite(context -> context.put(Lease.class, lease));
            });
            return skipWhenBusy ? locked.onErrorComplete(e -> e instanceof LockBusyException && !began.get()) : locked;
        }));
    }

    private Flux<Object> proceed(MethodInvocation invocation) {
        try {
            // An invocation passes its inner advice only once, so a retry would lose its transaction without the clone.
            // AspectJ advice looks for the invocation in a thread-local, and this is another thread.
            Object result =
                    ExposeInvocationInterceptor.INSTANCE.invoke(((ProxyMethodInvocation) invocation).invocableClone());
            return result == null ? Flux.empty() : Flux.from(toPublisher.apply(result));
        } catch (Throwable e) {
            return Flux.error(e);
        }
    }
}
