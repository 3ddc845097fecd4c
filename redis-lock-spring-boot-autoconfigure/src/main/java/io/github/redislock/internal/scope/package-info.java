/**
 * A lease as its user sees it: re-entry on a thread, a release that waits for a transaction, and loss callbacks.
 *
 * <p>A <em>scope</em> is a block of code that runs under a lock on one thread, such as the callback of {@code execute}.
 * A <em>handle</em> is a lease from {@code acquire}. A transaction <em>pins</em> a lease to keep it until the
 * transaction ends.
 */
@NullMarked
package io.github.redislock.internal.scope;

import org.jspecify.annotations.NullMarked;
