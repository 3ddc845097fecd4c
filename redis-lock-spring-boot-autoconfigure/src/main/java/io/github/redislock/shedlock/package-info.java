/** Runs ShedLock's annotations on these locks. Needs ShedLock. */
@NullMarked
package io.github.redislock.shedlock;

import org.jspecify.annotations.NullMarked;
