package io.github.redislock.internal.aop;

import io.github.redislock.LockBusyException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A method whose work is done when it returns. */
record SynchronousCall(Class<?> result, UnfinishedWork unfinished) implements Call {
    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    @Override
    public @Nullable Object make(ProxyMethodInvocation invocation, Function<Object, Attempt> attempts)
            throws Throwable {
        Attempt attempt = attempts.apply(this);
        try {
            return locked(attempt, 0, invocation);
        } catch (LockBusyException e) {
            if (!attempt.isSkippedBy(e)) {
                throw e;
            }
            Object substitute = attempt.substitute(e);
            return substitute == null ? EMPTY.get(result) : substitute;
        }
    }

    @SuppressWarnings("NullAway") // It does not see that the type argument lets the callback return null.
    private @Nullable Object locked(Attempt attempt, int depth, MethodInvocation invocation) throws Throwable {
        return attempt.lock(depth).<@Nullable Object, Throwable>execute(lease -> {
            Object value;
            try {
                value = attempt.took(depth) ? invocation.proceed() : locked(attempt, depth + 1, invocation);
            } catch (Throwable e) {
                attempt.ended(lease, e);
                throw e;
            }
            attempt.ended(lease, null);
            unfinished.refuseValue(value);
            return value;
        });
    }
}
