package io.github.redislock.internal.store;

import java.util.List;

/** What Redis found when it checked whether a token holds a lock. The order matches the scripts' codes. */
public enum Standing {
    KEY_GONE,
    HELD,
    REVOKED,
    OTHER_HOLDER;

    static Standing of(long code) {
        return values()[(int) code];
    }

    static Standing of(List<Object> reply) {
        return of((Long) reply.get(0));
    }
}
