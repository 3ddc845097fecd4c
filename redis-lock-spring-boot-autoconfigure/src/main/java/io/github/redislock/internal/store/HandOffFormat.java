package io.github.redislock.internal.store;

import io.github.redislock.internal.store.LockStore.Grant;
import io.github.redislock.internal.store.LockStore.Grants;
import io.github.redislock.internal.store.LockStore.Place;
import io.github.redislock.internal.time.Clock;
import java.util.concurrent.TimeUnit;

/** Writes a waiter's place and reads the messages to it. {@code docs/maintainers/redis-keys.md} describes both. */
final class HandOffFormat {
    private static final int ATTEMPT_IN_TICKET = 10;

    private HandOffFormat() {}

    /**
     * The fields of a place after its expiry. The scripts of the first release read them too, and know nothing of the
     * ticket's options. So the limit and the ttl are such that those scripts grant nothing too early or for too long.
     */
    static String place(Place place, Mode mode, long ttl, boolean fenced, boolean deaf, String channel) {
        return place(place, mode, ttl, "" + digit(fenced) + digit(deaf) + digit(false), channel);
    }

    /** For a waiter that wants other names too. */
    static String jointPlace(Place place, long ttl, String channel) {
        return place(place, Mode.EXCLUSIVE, ttl, "" + digit(false) + digit(false) + digit(true), channel);
    }

    private static String place(Place place, Mode mode, long ttl, String options, String channel) {
        String weight = Integer.toString(100_000 + mode.weight()).substring(1);
        String ticket = "0" + digit(place.ready()) + options + weight + place.attempt();
        long grantTtl = place.ready() ? ttl : Math.min(ttl, LockStore.PLACE_LIFE);
        int limit = mode.limit() - mode.weight() + 1;
        return limit + " " + Clock.millis(grantTtl) + " " + ticket + " " + place.waiters() + " " + channel;
    }

    static void deliver(String message, Grants grants) {
        int space = message.indexOf(' ');
        String value = message.substring(space + 1);
        String[] news = message.substring(0, space).split(",", -1);
        if (news.length < 3) {
            boolean isTicket = news[0].startsWith("0");
            grants.prompted(value, isTicket ? Integer.parseInt(news[0].substring(ATTEMPT_IN_TICKET)) : 0);
            return;
        }
        long life = TimeUnit.MILLISECONDS.toNanos(Long.parseLong(news[1]));
        grants.granted(new Grant(value, Integer.parseInt(news[0]), life, Long.parseLong(news[2])));
    }

    private static char digit(boolean option) {
        return option ? '1' : '0';
    }
}
