/** Waiting for a lock: a queue in memory for each name in use, whose head has a claim in Redis. */
@NullMarked
package io.github.redislock.internal.queue;

import org.jspecify.annotations.NullMarked;
