/** Runs worker JVMs against real Redis processes under a seeded schedule of faults, and checks what they recorded. */
@NullMarked
package io.github.redislock.faultrun;

import org.jspecify.annotations.NullMarked;
