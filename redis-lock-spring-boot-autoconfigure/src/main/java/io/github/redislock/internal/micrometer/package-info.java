/** Meters and observations, for applications that have Micrometer. */
@NullMarked
package io.github.redislock.internal.micrometer;

import org.jspecify.annotations.NullMarked;
