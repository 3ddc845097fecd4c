/** Loads a missing cache entry on one instance. */
@NullMarked
package io.github.redislock.cache;

import org.jspecify.annotations.NullMarked;
