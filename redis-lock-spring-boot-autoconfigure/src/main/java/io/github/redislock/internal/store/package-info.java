/** What a lock is in Redis: its keys, its value and the scripts that change them. */
@NullMarked
package io.github.redislock.internal.store;

import org.jspecify.annotations.NullMarked;
