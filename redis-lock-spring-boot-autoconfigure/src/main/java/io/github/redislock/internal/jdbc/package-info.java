/** What a lock needs to know of the thread's JDBC connections. */
@NullMarked
package io.github.redislock.internal.jdbc;

import org.jspecify.annotations.NullMarked;
