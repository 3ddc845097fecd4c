/** Locks for Project Reactor. The application must have Reactor on its class path. */
@NullMarked
package io.github.redislock.reactor;

import org.jspecify.annotations.NullMarked;
