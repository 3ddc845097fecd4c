package io.github.redislock.internal.store;

/** The identity of one claim on a lock, and of the hold that it wins. Never used again once its release was sent. */
public record Token(LockKey key, Mode mode, String value) {
    public static final int ID_LENGTH = 36;

    /** The UUID, which is all that Redis compares: it stamps a granted value with the time of the grant. */
    public String id() {
        return value.substring(0, ID_LENGTH);
    }
}
