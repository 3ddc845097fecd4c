package io.github.redislock.internal.aop;

import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A method that returns a future. Its body stays on the caller's thread, which has the security context. */
record StageCall(Declaration declaration, boolean skipWhenBusy) implements Call {

    @Override
    public CompletableFuture<?> under(RedisLock lock, MethodInvocation invocation) throws Throwable {
        AtomicBoolean began = new AtomicBoolean();
        try {
            return lock.<@Nullable Object, Throwable>executeStage(lease -> {
                began.setPlain(true);
                return stageOf(invocation.proceed());
            });
        } catch (RedisLockException e) {
            if (began.getPlain()) {
                throw e;
            }
            return skipWhenBusy && e instanceof LockBusyException
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.failedFuture(e);
        }
    }

    @SuppressWarnings("unchecked")
    private CompletionStage<@Nullable Object> stageOf(@Nullable Object result) throws InterruptedException {
        if (result instanceof CompletionStage<?> stage) {
            return (CompletionStage<@Nullable Object>) stage;
        }
        if (!(result instanceof Future<?> future)) {
            // @Async lets a method return null in place of a future.
            return CompletableFuture.completedFuture(null);
        }
        if (!future.isDone()) {
            throw new IllegalStateException(declaration
                    + ": the method returned an unfinished Future that does not tell when it ends, so the lock cannot be"
                    + " held until then. Return a CompletableFuture");
        }
        try {
            return CompletableFuture.completedFuture(future.get());
        } catch (ExecutionException e) {
            return CompletableFuture.failedFuture(e.getCause() == null ? e : e.getCause());
        }
    }
}
