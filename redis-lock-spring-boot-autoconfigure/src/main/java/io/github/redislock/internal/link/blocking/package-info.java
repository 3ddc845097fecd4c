/**
 * The link for every connection factory but a plain Lettuce one. A {@code Route} knows one client library, and only its
 * class names that library's types. Each primary is a {@code Shard}, whose {@code Lane}s send calls in batches.
 */
@NullMarked
package io.github.redislock.internal.link.blocking;

import org.jspecify.annotations.NullMarked;
