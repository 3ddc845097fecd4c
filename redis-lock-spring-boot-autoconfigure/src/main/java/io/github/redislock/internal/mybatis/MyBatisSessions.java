package io.github.redislock.internal.mybatis;

import org.mybatis.spring.SqlSessionHolder;

/** MyBatis answers a repeated query from its session's cache for as long as the transaction lasts. */
public final class MyBatisSessions {
    private MyBatisSessions() {}

    /** Does nothing unless the resource holds a MyBatis session. */
    public static void clearCache(Object resource) {
        if (resource instanceof SqlSessionHolder holder) {
            holder.getSqlSession().clearCache();
        }
    }
}
