/** What a native image has to be told. */
@NullMarked
package io.github.redislock.internal.aot;

import org.jspecify.annotations.NullMarked;
