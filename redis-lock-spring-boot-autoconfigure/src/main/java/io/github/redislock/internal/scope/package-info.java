/** A lease as its user sees it: re-entry on a thread, a release that waits for a transaction, and loss callbacks. */
@NullMarked
package io.github.redislock.internal.scope;

import org.jspecify.annotations.NullMarked;
