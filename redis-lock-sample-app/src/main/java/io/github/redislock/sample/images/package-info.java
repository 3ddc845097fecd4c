/** Product images, locked with the template and fenced in the database. */
@NullMarked
package io.github.redislock.sample.images;

import org.jspecify.annotations.NullMarked;
