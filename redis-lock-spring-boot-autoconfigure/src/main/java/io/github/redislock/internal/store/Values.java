package io.github.redislock.internal.store;

import io.github.redislock.LockHolder;
import io.github.redislock.LockHolder.Kind;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes and reads a lock's value: {@code uuid|epoch milliseconds|pid|host|application}. A reader or permit has its
 * kind in place of the time, which Redis could not stamp at a grant: the whole value is its member in a set.
 */
public final class Values {
    private static final Pattern OURS = Pattern.compile(
            "(?:revoked\\||resting\\|)*[0-9a-f-]{36}\\|(?:(\\d{1,18})|read|permits)\\|(\\d{1,18})\\|([^|]*)\\|(.*)",
            Pattern.DOTALL);
    private static final String HOST = hostName();

    private final UUID secret = UUID.randomUUID();
    private final String owner;

    public Values(String application) {
        owner = "|" + ProcessHandle.current().pid() + "|" + HOST + "|" + application;
    }

    public Token newToken(LockKey key, Mode mode) {
        // UUID.randomUUID() takes a global lock and reads a file, which an event loop must not do. The secret makes
        // tokens differ between processes. The thread's generator makes them differ within one process.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        UUID id = new UUID(
                secret.getMostSignificantBits() ^ (random.nextLong() & ~0xF000L),
                secret.getLeastSignificantBits() ^ (random.nextLong() >>> 2));
        Object second = mode.isExclusive() ? System.currentTimeMillis() : mode.isRead() ? "read" : "permits";
        return new Token(key, mode, id + "|" + second + owner);
    }

    /**
     * Describes a held lock.
     *
     * @param value the key's value
     * @param holder the value of one holder, which differs from the key's once the lock is shared
     * @param ttlMillis negative if the key never expires
     */
    public static LockHolder describe(String value, String holder, long ttlMillis, int holders, int waiting) {
        Matcher ours = OURS.matcher(holder);
        boolean known = ours.matches();
        Optional<Duration> ttl = ttlMillis < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(ttlMillis));
        Function<Integer, Optional<String>> field = group ->
                known ? Optional.ofNullable(ours.group(group)).filter(text -> !text.isEmpty()) : Optional.empty();
        return new LockHolder(
                value,
                kind(value, known),
                ttl,
                field.apply(4),
                field.apply(3),
                known ? OptionalLong.of(Long.parseLong(ours.group(2))) : OptionalLong.empty(),
                field.apply(1).map(millis -> Instant.ofEpochMilli(Long.parseLong(millis))),
                holders,
                waiting);
    }

    private static Kind kind(String value, boolean ours) {
        if (value.startsWith("revoked|")) {
            return Kind.REVOKED;
        }
        if (isShared(value, "read", ours)) {
            return Kind.READ;
        }
        if (isShared(value, "permits", ours)) {
            return Kind.SEMAPHORE;
        }
        return !ours ? Kind.FOREIGN : value.startsWith("resting|") ? Kind.RESTING : Kind.EXCLUSIVE;
    }

    private static boolean isShared(String value, String kind, boolean ours) {
        return value.startsWith("redis-lock:" + kind + ":")
                || (ours && value.startsWith("|" + kind + "|", Token.ID_LENGTH));
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "";
        }
    }
}
