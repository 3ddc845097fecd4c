/** Keeps a Hibernate session's entities up to date under a lock. */
@NullMarked
package io.github.redislock.internal.jpa;

import org.jspecify.annotations.NullMarked;
