/** What makes {@code @RedisLocked} work: a front on the public API, with no knowledge of the engine. */
@NullMarked
package io.github.redislock.internal.aop;

import org.jspecify.annotations.NullMarked;
