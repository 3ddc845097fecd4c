/** The forms in which users take a lock, each a thin layer on the one engine. */
@NullMarked
package io.github.redislock.internal.front;

import org.jspecify.annotations.NullMarked;
