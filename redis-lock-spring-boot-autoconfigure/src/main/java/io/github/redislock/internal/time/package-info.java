/** The monotonic clock, its timers, and waiting on it. All times are nanoseconds since the clock began. */
@NullMarked
package io.github.redislock.internal.time;

import org.jspecify.annotations.NullMarked;
