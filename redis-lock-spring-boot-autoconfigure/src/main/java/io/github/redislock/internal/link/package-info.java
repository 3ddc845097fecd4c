/** Carries commands to the right Redis primary. It knows clients and topologies, and nothing of locks. */
@NullMarked
package io.github.redislock.internal.link;

import org.jspecify.annotations.NullMarked;
