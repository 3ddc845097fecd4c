/** Clears a MyBatis session's cache when a lock is taken. */
@NullMarked
package io.github.redislock.internal.mybatis;

import org.jspecify.annotations.NullMarked;
