/** Keeping a lock once Redis has granted it: deadline, renewal, loss and release. */
@NullMarked
package io.github.redislock.internal.lease;

import org.jspecify.annotations.NullMarked;
