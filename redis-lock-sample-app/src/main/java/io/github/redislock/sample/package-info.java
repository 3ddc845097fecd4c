/** A small shop. The code to copy is in {@code images}, {@code accounts} and {@code web}. */
@NullMarked
package io.github.redislock.sample;

import org.jspecify.annotations.NullMarked;
