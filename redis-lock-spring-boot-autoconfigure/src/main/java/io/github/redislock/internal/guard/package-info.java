/** The commit guard: the database refuses one of two transactions that overlap under a lock name. */
@NullMarked
package io.github.redislock.internal.guard;

import org.jspecify.annotations.NullMarked;
