/** The lock's own Lettuce connections: one for each primary, never shared with the application, and never replaying. */
@NullMarked
package io.github.redislock.internal.link.lettuce;

import org.jspecify.annotations.NullMarked;
