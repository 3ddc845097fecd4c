package io.github.redislock.benchmarks;

import java.time.Duration;
import java.util.concurrent.locks.Lock;

/** One application instance of a subject, with connections of its own. It lives as long as its JVM. */
@FunctionalInterface
interface Client {

    /** For the locks that have no renewal: the default ttl of both this library and Redisson. */
    Duration TTL = Duration.ofSeconds(30);

    /** For the locks that poll. */
    Duration POLL = Duration.ofMillis(10);

    /** Looks the lock up, waits for it, does the work and releases it. */
    void hold(Request request, Runnable work) throws Exception;

    static void hold(Lock lock, Runnable work) {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    /** Makes one attempt at an exclusive lock that is expected to be busy, and releases nothing. */
    default boolean tryAcquire(String name) {
        throw new UnsupportedOperationException("tryAcquire");
    }

    /** Makes the caller's calls, one after another. */
    default void serve(Caller caller) throws Exception {
        while (caller.hasNext()) {
            hold(caller.next(), caller::work);
        }
    }
}
