package io.github.redislock.internal.aop;

import io.github.redislock.RedisLockException;
import io.github.redislock.internal.time.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** A method that returns a future. Its body stays on the caller's thread, which has the security context. */
record StageCall(Declaration declaration, UnfinishedWork unfinished) implements Call {

    @Override
    public CompletableFuture<?> make(ProxyMethodInvocation invocation, Function<Object, Attempt> attempts)
            throws Throwable {
        Attempt attempt = attempts.apply(this);
        try {
            return locked(attempt, 0, invocation);
        } catch (RedisLockException e) {
            if (attempt.hasBegun()) {
                throw e;
            }
            return attempt.isSkippedBy(e)
                    ? stageOf(attempt.substitute(e)).toCompletableFuture()
                    : CompletableFuture.failedFuture(e);
        }
    }

    private CompletableFuture<@Nullable Object> locked(Attempt attempt, int depth, MethodInvocation invocation)
            throws Throwable {
        return attempt.lock(depth).<@Nullable Object, Throwable>executeStage(lease -> {
            CompletionStage<@Nullable Object> work;
            try {
                work = attempt.took(depth) ? stageOf(invocation.proceed()) : locked(attempt, depth + 1, invocation);
            } catch (Throwable e) {
                attempt.ended(lease, e);
                throw e;
            }
            CompletableFuture<@Nullable Object> checked = new CompletableFuture<>();
            Futures.when(work, (value, failure) -> {
                attempt.ended(lease, failure);
                Futures.complete(checked, value, failure != null ? failure : unfinished.refusalOf(value));
            });
            return checked;
        });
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
