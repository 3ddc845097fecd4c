/** The {@code redislocks} endpoint and the health indicator, for applications that have Actuator. */
@NullMarked
package io.github.redislock.internal.actuator;

import org.jspecify.annotations.NullMarked;
