/** Connects leases to Spring's transactions. */
@NullMarked
package io.github.redislock.internal.transaction;

import org.jspecify.annotations.NullMarked;
