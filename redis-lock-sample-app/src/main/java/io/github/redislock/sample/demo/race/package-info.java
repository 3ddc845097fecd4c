/** Races the stories across both instances and records what happened. The stories do not depend on it. */
@NullMarked
package io.github.redislock.sample.demo.race;

import org.jspecify.annotations.NullMarked;
