package io.github.redislock.internal.aop;

import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLock;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A method whose work is done when it returns. */
record SynchronousCall(Class<?> result, boolean skipWhenBusy) implements Call {
    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    @Override
    @SuppressWarnings("NullAway") // It does not see that the type argument lets the callback return null.
    public @Nullable Object under(RedisLock lock, MethodInvocation invocation) throws Throwable {
        AtomicBoolean began = new AtomicBoolean();
        try {
            return lock.<@Nullable Object, Throwable>execute(lease -> {
                began.setPlain(true);
                return invocation.proceed();
            });
        } catch (LockBusyException e) {
            if (skipWhenBusy && !began.getPlain()) {
                return EMPTY.get(result);
            }
            throw e;
        }
    }
}
