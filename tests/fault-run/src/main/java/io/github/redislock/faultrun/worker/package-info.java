/** The application under test: one JVM that takes locks through the public API. */
@NullMarked
package io.github.redislock.faultrun.worker;

import org.jspecify.annotations.NullMarked;
