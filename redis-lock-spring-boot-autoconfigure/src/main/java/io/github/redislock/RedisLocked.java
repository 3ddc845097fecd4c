package io.github.redislock;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a lock. {@code name = "account", key = "#id"} is {@code locks.lock("account:" + id)}.
 *
 * <p>The lock is taken inside Spring Security's checks and outside {@code @Transactional}. It is held until a returned
 * {@code CompletionStage} completes, and for a {@code Mono}, a {@code Flux}, a Kotlin {@code Flow} or a suspending function
 * from each subscription to its end. As with every Spring proxy, a bean's call to its own method is not intercepted.
 *
 * <p>A declaration that cannot work fails start-up. Text attributes may hold {@code ${...}} placeholders, and durations
 * need a unit, as in {@code 30s}. An option that is left out follows the {@code redis-lock.*} settings. Options typed as
 * arrays take one value, as in {@code autoRenew = false}; the array only lets them be left out.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Reflective
public @interface RedisLocked {

    /** What {@link #permits}, {@link #weight} and {@link #maxAttempts} are when left out. */
    int UNSET = Integer.MIN_VALUE;

    /** Short for {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /** The lock's name, or its first part. Text, not an expression. The method's name is never part of it. It is also the lock's {@link RedisLock#group}. */
    @AliasFor("value")
    String name() default "";

    /**
     * SpEL expressions whose values are appended to the name, each after a colon, to make one lock. They see the arguments
     * as {@code #id} or {@code #p0}, and beans as {@code @bean}. A value that is null or blank is an {@link
     * IllegalArgumentException}. So is one whose text can differ between JVMs: an object without a {@code toString} of its
     * own, or an unsorted set or map.
     */
    String[] key() default {};

    /**
     * In place of {@link #key}: one lock for each value, or for each element of a collection or array, taken as {@link
     * RedisLockOperations#lockAll} does.
     */
    String[] each() default {};

    /** A SpEL expression. When it is false, the method runs without the lock. */
    String condition() default "";

    /**
     * Skips the method when this lock is busy, and returns null or an empty {@code Optional}, stage or publisher. Waits only
     * if {@link #waitUpTo} or {@link #maxAttempts} is set. Every other failure is still thrown. A controller's method throws
     * {@link LockBusyException} instead, so that the client does not get 200 OK.
     */
    boolean skipWhenBusy() default false;

    /**
     * The name of a method of the same bean, which is called instead when this lock is busy. It has the same parameters and
     * result type, and may take the {@link LockBusyException} as an extra last parameter. It is not called for an outage, or
     * for a lock that is taken inside the method.
     */
    String fallback() default "";

    /**
     * Runs each tick of this method's {@code @Scheduled} on one instance, and skips it on the others. Runs never overlap. A
     * run that throws gives its tick back, so that a retry or another instance can run it.
     */
    boolean oncePerTick() default false;

    /** Takes the {@linkplain RedisLockOperations#readLock read lock}. */
    boolean read() default false;

    /** Takes one of this many permits of a {@linkplain RedisLockOperations#semaphore semaphore}. */
    int permits() default UNSET;

    /** How many of the {@link #permits} the call takes, all or none. */
    int weight() default UNSET;

    /** Leaves out the {@link LockNameMapper}, for work that all tenants share. Always so with {@link #oncePerTick}. */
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
     * Ends {@link #holdAtLeast} when the method throws, so that the next call gets in at once. This is always so for a method
     * with {@code @Retryable} or {@link #oncePerTick}.
     */
    boolean releaseOnFailure() default false;

    /** See {@link RedisLock#holdUntilCommit}. */
    boolean[] holdUntilCommit() default {};

    /** See {@link RedisLock#currentReads}. */
    boolean currentReads() default false;

    /** See {@link RedisLock#interruptOnLoss}. */
    boolean[] interruptOnLoss() default {};

    /** See {@link RedisLock#fenced}. The method reaches its lease by re-entering the lock. */
    boolean fenced() default false;
}
