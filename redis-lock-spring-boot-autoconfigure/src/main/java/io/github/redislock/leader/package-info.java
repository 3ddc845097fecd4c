/** Leader election as a bean, with application events. */
@NullMarked
package io.github.redislock.leader;

import org.jspecify.annotations.NullMarked;
