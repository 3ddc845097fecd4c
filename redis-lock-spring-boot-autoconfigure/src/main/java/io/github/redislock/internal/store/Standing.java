package io.github.redislock.internal.store;

import java.util.List;

/** What Redis found when a token claimed to hold a lock. The order is that of the scripts' codes. */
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
