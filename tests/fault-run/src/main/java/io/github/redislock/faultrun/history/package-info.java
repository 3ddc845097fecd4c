/** What the workers and the run itself saw, on one clock. */
@NullMarked
package io.github.redislock.faultrun.history;

import org.jspecify.annotations.NullMarked;
