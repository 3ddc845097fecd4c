/** Hints for native images. */
@NullMarked
package io.github.redislock.internal.aot;

import org.jspecify.annotations.NullMarked;
