/** Locks for an application's own tests, with no Redis. */
@NullMarked
package io.github.redislock.test;

import org.jspecify.annotations.NullMarked;
