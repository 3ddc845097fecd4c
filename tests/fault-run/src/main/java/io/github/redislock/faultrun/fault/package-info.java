/** The servers and links, and the schedule of what is done to them. */
@NullMarked
package io.github.redislock.faultrun.fault;

import org.jspecify.annotations.NullMarked;
