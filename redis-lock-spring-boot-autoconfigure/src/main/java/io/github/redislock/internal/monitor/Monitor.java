package io.github.redislock.internal.monitor;

import java.time.Duration;
import java.util.List;

/** One template's activity. No method calls Redis. */
public interface Monitor {

    /** Adds an observer. */
    void observe(LockObserver observer);

    int leasesHeld();

    int waiters();

    /** Leases lost since the start. */
    long losses();

    /** Renewals since the start that failed or went unanswered. */
    long renewalFailures();

    /** Up to {@code limit} of the leases that are held now. */
    List<User> leases(int limit);

    /** Up to {@code limit} of the callers that wait now. */
    List<User> waiting(int limit);

    /**
     * A holder or waiter: {@code mode} is exclusive, read or semaphore, and {@code age} how long it has held or waited.
     */
    record User(String name, String keyPrefix, String mode, String thread, Duration age) {}
}
