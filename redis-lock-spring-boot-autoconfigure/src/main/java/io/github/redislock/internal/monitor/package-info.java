/** What metrics and the actuator endpoint see of the engine. */
@NullMarked
package io.github.redislock.internal.monitor;

import org.jspecify.annotations.NullMarked;
