/** Distributed locks on Redis. Start at {@link io.github.redislock.RedisLockOperations}. */
@NullMarked
package io.github.redislock;

import org.jspecify.annotations.NullMarked;
