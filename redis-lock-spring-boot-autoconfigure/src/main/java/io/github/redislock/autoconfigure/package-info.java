/** Spring Boot auto-configuration: the {@code redis-lock.*} settings and the beans made from them. */
@NullMarked
package io.github.redislock.autoconfigure;

import org.jspecify.annotations.NullMarked;
