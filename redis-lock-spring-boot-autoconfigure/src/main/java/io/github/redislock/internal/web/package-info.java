/** HTTP answers for lock failures that the application does not handle. */
@NullMarked
package io.github.redislock.internal.web;

import org.jspecify.annotations.NullMarked;
