/** What the controllers share: input rules and error responses. */
@NullMarked
package io.github.redislock.sample.web;

import org.jspecify.annotations.NullMarked;
