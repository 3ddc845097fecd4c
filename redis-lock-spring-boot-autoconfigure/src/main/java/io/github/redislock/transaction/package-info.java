/** What a transaction manager needs to know of locks. */
@NullMarked
package io.github.redislock.transaction;

import org.jspecify.annotations.NullMarked;
