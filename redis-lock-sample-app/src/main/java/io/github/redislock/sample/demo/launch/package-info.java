/** Starts what the demo needs around the application: Redis, a database and a second instance. */
@NullMarked
package io.github.redislock.sample.demo.launch;

import org.jspecify.annotations.NullMarked;
