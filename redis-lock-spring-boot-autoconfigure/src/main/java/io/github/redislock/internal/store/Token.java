package io.github.redislock.internal.store;

/** Identifies one contender, and the held key that it wins. It is never used again after its release was sent. */
public record Token(LockKey key, Mode mode, String value) {
    public static final int ID_LENGTH = 36;

    /** The UUID. Redis compares only this part, because it writes the time of the grant into a granted value. */
    public String id() {
        return value.substring(0, ID_LENGTH);
    }
}
