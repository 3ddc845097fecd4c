/** Waiting for a lock. Each name in use has a queue in memory, and a contender asks Redis for its first waiter. */
@NullMarked
package io.github.redislock.internal.queue;

import org.jspecify.annotations.NullMarked;
