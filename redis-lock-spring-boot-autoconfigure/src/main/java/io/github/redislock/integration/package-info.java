/** A lock registry for Spring Integration. Needs {@code spring-integration-core}. */
@NullMarked
package io.github.redislock.integration;

import org.jspecify.annotations.NullMarked;
