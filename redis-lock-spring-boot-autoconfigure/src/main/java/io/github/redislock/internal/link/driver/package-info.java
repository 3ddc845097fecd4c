/** One driver for each Redis client: it opens a socket to an address, and decides nothing. */
@NullMarked
package io.github.redislock.internal.link.driver;

import org.jspecify.annotations.NullMarked;
