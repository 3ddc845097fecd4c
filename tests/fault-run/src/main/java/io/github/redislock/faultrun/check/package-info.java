/** Judges a history. It does no I/O and knows nothing of the engine. */
@NullMarked
package io.github.redislock.faultrun.check;

import org.jspecify.annotations.NullMarked;
