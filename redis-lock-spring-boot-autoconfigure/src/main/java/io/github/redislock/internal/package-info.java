/** What every stage of the engine shares. Nothing under {@code internal} is API. */
@NullMarked
package io.github.redislock.internal;

import org.jspecify.annotations.NullMarked;
