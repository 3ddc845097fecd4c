package io.github.redislock.internal.store;

/**
 * How a name is held.
 *
 * @param limit as the scripts take it: 0 for exclusive, -1 for read, or a number of permits
 */
public record Mode(int limit) {
    public static final Mode EXCLUSIVE = new Mode(0);
    public static final Mode READ = new Mode(-1);

    public boolean isExclusive() {
        return limit == 0;
    }

    public boolean isRead() {
        return limit < 0;
    }

    public boolean isSemaphore() {
        return limit > 0;
    }

    /** Whether this fits beside {@code count} holds of mode {@code held}, at least one. */
    public boolean fitsBeside(Mode held, int count) {
        return isRead() ? held.isRead() : isSemaphore() && held.isSemaphore() && count < limit;
    }

    @Override
    public String toString() {
        return isExclusive() ? "exclusive" : isRead() ? "read" : "semaphore";
    }
}
