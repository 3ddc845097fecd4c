/** Connects transaction managers to locks. */
@NullMarked
package io.github.redislock.transaction;

import org.jspecify.annotations.NullMarked;
