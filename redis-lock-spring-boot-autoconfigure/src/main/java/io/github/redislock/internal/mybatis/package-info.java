/** Keeps a MyBatis session's cache from outliving a change of lock holder. */
@NullMarked
package io.github.redislock.internal.mybatis;

import org.jspecify.annotations.NullMarked;
