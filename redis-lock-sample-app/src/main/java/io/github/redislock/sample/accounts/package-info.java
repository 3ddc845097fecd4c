/** Credits and transfers, locked with the annotation. */
@NullMarked
package io.github.redislock.sample.accounts;

import org.jspecify.annotations.NullMarked;
