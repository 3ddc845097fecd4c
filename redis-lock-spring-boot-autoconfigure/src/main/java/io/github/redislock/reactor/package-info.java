/** Locks for Project Reactor, which the application has to bring. */
@NullMarked
package io.github.redislock.reactor;

import org.jspecify.annotations.NullMarked;
