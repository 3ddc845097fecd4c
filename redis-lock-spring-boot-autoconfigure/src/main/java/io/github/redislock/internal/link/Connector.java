package io.github.redislock.internal.link;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a pool may try to connect. An attempt that hangs delays the next by one command timeout at most. It is
 * not cancelled, because a slow network needs longer. The pool's monitor guards all state.
 */
final class Connector {

    private static final int MOST_ATTEMPTS = 3;
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(10);

    private final long patience;
    private int attempts;
    private long begunAt;
    private long endedAt = System.nanoTime() - LONGEST_PAUSE;
    private long backOff = SHORTEST_PAUSE;
    private @Nullable Throwable failure;

    Connector(long timeout) {
        this.patience = Math.max(timeout, TimeUnit.SECONDS.toNanos(1));
    }

    /** Returns whether an attempt begins now. Unless {@code pressing}, the pause doubles with each failure. */
    boolean tryBegin(boolean pressing) {
        long now = System.nanoTime();
        boolean due = attempts == 0
                ? failure == null || now - endedAt >= (pressing ? SHORTEST_PAUSE : backOff)
                : attempts < MOST_ATTEMPTS && now - begunAt >= patience;
        if (due) {
            attempts++;
            begunAt = now;
        }
        return due;
    }

    void ended(@Nullable Throwable failure) {
        attempts--;
        endedAt = System.nanoTime();
        backOff = failure == null ? SHORTEST_PAUSE : Math.min(4 * backOff, LONGEST_PAUSE);
        this.failure = failure;
    }

    boolean isConnecting() {
        return attempts > 0;
    }

    /** Whether the last attempt failed, or this one is taking long. */
    boolean isFailing() {
        return failure != null || (attempts > 0 && System.nanoTime() - begunAt >= patience / 2) || attempts > 1;
    }

    /** Why the last attempt failed, if it did. */
    @Nullable
    Throwable failure() {
        return failure;
    }
}
