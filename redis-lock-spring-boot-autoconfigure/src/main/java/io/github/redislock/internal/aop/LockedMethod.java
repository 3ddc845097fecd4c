package io.github.redislock.internal.aop;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.internal.front.TransactionalLock;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.AnnotationConfigurationException;
import org.springframework.core.env.PropertyResolver;

/** An annotated method with everything parsed and checked. */
record LockedMethod(
        Declaration declaration,
        LockChoice choice,
        LockOptions options,
        @Nullable Ticks ticks,
        Outcomes outcomes,
        Call call) {

    static LockedMethod of(Declaration declaration, ConfigurableBeanFactory beans, PropertyResolver properties) {
        try {
            declaration.requireInterceptable();
            RedisLocked locked = declaration.annotation();
            Ticks ticks = locked.oncePerTick() ? new ScheduleReader(beans).read(declaration) : null;
            Outcomes outcomes = Outcomes.of(declaration, locked, ticks);
            return new LockedMethod(
                    declaration,
                    new LockChoice(locked, new Expressions(declaration, beans), properties),
                    new LockOptions(locked, properties),
                    ticks,
                    outcomes,
                    Call.of(declaration, outcomes.skips()));
        } catch (IllegalArgumentException | AnnotationConfigurationException e) {
            // Start-up reports lead with the deepest cause, which has to name the method.
            IllegalStateException failure = new IllegalStateException(declaration + ": " + e.getMessage());
            failure.addSuppressed(e);
            throw failure;
        }
    }

    /** Whether a second interception of the same call only enters the lock again, and changes nothing else. */
    boolean canBeInterceptedTwice() {
        return call instanceof SynchronousCall && ticks == null && outcomes.fallback() == null;
    }

    @Nullable
    Object invoke(RedisLockOperations locks, ProxyMethodInvocation invocation) throws Throwable {
        Supplier<List<RedisLock>> wanted = locksFor(locks, invocation.getArguments());
        return wanted == null
                ? invocation.proceed()
                : call.make(invocation, caller -> new Attempt(outcomes, invocation, caller, wanted.get()));
    }

    /**
     * The arguments are read now. The tick is read at each attempt, because the scheduler subscribes to the same
     * publisher for every tick.
     */
    private @Nullable Supplier<List<RedisLock>> locksFor(RedisLockOperations locks, @Nullable Object[] arguments) {
        try {
            if (!choice.applies(arguments)) {
                return null;
            }
            if (ticks == null) {
                RedisLock lock = options.applyTo(choice.choose(locks, arguments));
                return call.takesTheLockLater() ? mappedNow(lock) : () -> List.of(lock);
            }
            String name = choice.wholeName(arguments);
            RedisLock run = options.applyTo(locks.lock(name)).holdAtLeast(ticks.spacing());
            return () -> ticks.current()
                    .map(tick -> List.of(options.applyToTick(locks.lock(name + ":tick:" + tick.number()), tick), run))
                    .orElse(List.of(run));
        } catch (IllegalArgumentException e) {
            // Replace the exception instead of wrapping it, because logs and test reports show the deepest cause.
            IllegalArgumentException named =
                    new IllegalArgumentException(declaration + ": " + e.getMessage(), e.getCause());
            named.setStackTrace(e.getStackTrace());
            throw named;
        }
    }

    /** The subscription may come on a thread that has no tenant. The mapper's failure is kept for the subscriber. */
    private static Supplier<List<RedisLock>> mappedNow(RedisLock lock) {
        try {
            RedisLock mapped = lock instanceof TransactionalLock own ? own.withMappedNames() : lock;
            return () -> List.of(mapped);
        } catch (RuntimeException e) {
            return () -> {
                throw e;
            };
        }
    }
}
