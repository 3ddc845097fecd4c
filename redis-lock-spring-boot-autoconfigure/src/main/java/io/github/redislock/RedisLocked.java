package io.github.redislock;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a lock. For example, {@code name = "account", key = "#id"} takes the same lock as
 * {@code locks.lock("account:" + id)}.
 *
 * <p>The lock is taken after Spring Security's checks and before {@code @Transactional} begins a transaction. If the
 * method returns a {@code CompletionStage}, the lock is held until the stage completes. For a {@code Mono}, a
 * {@code Flux}, a Kotlin {@code Flow} or a suspending function, each subscription takes the lock and holds it to its
 * end. As with every Spring proxy, a bean's call to its own method is not intercepted.
 *
 * <p>If a declaration cannot work, the application fails to start. The name, the key prefix and the durations may
 * contain {@code ${...}} placeholders. Durations need a unit, as in {@code 30s}. An option that is left out follows the
 * {@code redis-lock.*} settings. Some options are arrays only so that they can be left out. Give them one value, as in
 * {@code autoRenew = false}.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Reflective
public @interface RedisLocked {

    /** The value of {@link #permits}, {@link #weight} and {@link #maxAttempts} when they are left out. */
    int UNSET = Integer.MIN_VALUE;

    /** An alias for {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /**
     * The lock's name, or the first part of it. This is plain text, not an expression. The method's name is never added
     * to it. It is also the lock's {@link RedisLock#group}.
     */
    @AliasFor("value")
    String name() default "";

    /**
     * SpEL expressions that complete the name of one lock. Each value is appended to the name after a colon. An
     * expression can refer to arguments as {@code #id} or {@code #p0}, and to beans as {@code @bean}.
     *
     * <p>A null or blank value causes an {@link IllegalArgumentException}. So does a value whose text can differ
     * between JVMs: an object without its own {@code toString}, or an unsorted set or map.
     */
    String[] key() default {};

    /**
     * SpEL expressions that name several locks, used instead of {@link #key}. Each value names one lock. For a
     * collection or an array, each element names one. The locks are taken together, as by
     * {@link RedisLockOperations#lockAll}.
     */
    String[] each() default {};

    /** A SpEL expression. When it is false, the method runs without the lock. */
    String condition() default "";

    /**
     * Whether to skip the method when this lock is busy. A skipped call returns null, or an empty {@code Optional},
     * stage or publisher. The call waits only if {@link #waitUpTo} or {@link #maxAttempts} is set. Every other failure
     * is still thrown.
     *
     * <p>A controller's method throws {@link LockBusyException} instead, so that the client does not get 200 OK.
     */
    boolean skipWhenBusy() default false;

    /**
     * The name of a method of the same bean to call when this lock is busy. That method has the same parameters and
     * result type. It may take the {@link LockBusyException} as an extra last parameter. It is not called when Redis is
     * unavailable, or when a lock that is taken inside the annotated method is busy.
     */
    String fallback() default "";

    /**
     * Whether each tick of this method's {@code @Scheduled} schedule runs on one instance only. A tick is one time at
     * which the schedule is due. The other instances skip that tick. Runs never overlap. If a run throws, its tick does
     * not count as done, so a retry or another instance can run it.
     */
    boolean oncePerTick() default false;

    /** Takes the {@linkplain RedisLockOperations#readLock read lock}. */
    boolean read() default false;

    /**
     * Makes the lock a {@linkplain RedisLockOperations#semaphore semaphore} with this many permits. The call takes one
     * permit, unless {@link #weight} is set.
     */
    int permits() default UNSET;

    /** How many of the {@link #permits} the call takes, all or none. */
    int weight() default UNSET;

    /**
     * Whether to use the name without the {@link LockNameMapper}, for work that all tenants share. A method with
     * {@link #oncePerTick} never uses the mapper.
     */
    boolean unmapped() default false;

    /** See {@link RedisLock#keyPrefix}. */
    String[] keyPrefix() default {};

    /** See {@link RedisLock#ttl}. */
    String ttl() default "";

    /** See {@link RedisLock#autoRenew}. */
    boolean[] autoRenew() default {};

    /** See {@link RedisLock#waitUpTo}. {@code forever} waits without limit. */
    String waitUpTo() default "";

    /** See {@link RedisLock#retryInterval}. */
    String retryInterval() default "";

    /** See {@link RedisLock#maxAttempts}. */
    int maxAttempts() default UNSET;

    /** See {@link RedisLock#holdAtMost}. */
    String holdAtMost() default "";

    /** See {@link RedisLock#holdAtLeast}. */
    String holdAtLeast() default "";

    /**
     * Whether {@link #holdAtLeast} ends when the method throws, so that the next call can take the lock at once. It
     * always does for a method with {@code @Retryable} or {@link #oncePerTick}.
     */
    boolean releaseOnFailure() default false;

    /** See {@link RedisLock#holdUntilCommit}. */
    boolean[] holdUntilCommit() default {};

    /** See {@link RedisLock#currentReads}. */
    boolean currentReads() default false;

    /** See {@link RedisLock#interruptOnLoss}. */
    boolean[] interruptOnLoss() default {};

    /** See {@link RedisLock#fenced}. The method gets its lease from {@link RedisLockOperations#currentLease}. */
    boolean fenced() default false;
}
