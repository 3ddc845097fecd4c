package io.github.redislock.internal.monitor;

/** Follows each call that takes a lock, re-entries aside. Never called on a Netty or renewal thread. */
@FunctionalInterface
public interface LockObserver {
    String NO_GROUP = "none";

    /** Called on the caller's thread as it starts to wait. {@code mode} is exclusive, read or semaphore. */
    Call waiting(String name, String mode, String group);

    /** Receives either {@link #failed}, or {@link #acquired} and then {@link #ended}, possibly on different threads. */
    interface Call {
        void failed(Outcome outcome);

        void acquired();

        /** The caller closed its lease. */
        void ended(boolean lost);
    }

    enum Outcome {
        BUSY,
        UNAVAILABLE,
        /** Interrupted or cancelled. */
        ABANDONED
    }
}
