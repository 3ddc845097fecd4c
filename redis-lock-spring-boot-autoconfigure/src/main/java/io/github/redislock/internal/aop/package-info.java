/** Implements {@code @RedisLocked}. It takes its locks through {@code RedisLockOperations}. */
@NullMarked
package io.github.redislock.internal.aop;

import org.jspecify.annotations.NullMarked;
