package io.github.redislock.faultrun.worker;

import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Called;
import io.github.redislock.faultrun.history.Event.Misbehaved;
import io.github.redislock.faultrun.history.Event.Returned;
import io.github.redislock.faultrun.history.EventFormat;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Writes this worker's events to standard output at once, so that they outlive a kill. */
final class Journal {
    private final String worker;
    private final AtomicLong ids = new AtomicLong();

    Journal(String worker) {
        this.worker = worker;
    }

    String worker() {
        return worker;
    }

    long nextId() {
        return ids.incrementAndGet();
    }

    void add(Event event) {
        System.out.print(EventFormat.write(event) + "\n");
    }

    void misbehaved(String what) {
        add(new Misbehaved(System.nanoTime(), worker, what));
    }

    Call begin(String what, Duration limit) {
        long id = nextId();
        add(new Called(System.nanoTime(), worker, id, what, limit.toNanos()));
        return new Call(id);
    }

    <T> T timed(String what, Duration limit, Supplier<T> body) {
        Call call = begin(what, limit);
        try {
            return body.get();
        } catch (RuntimeException e) {
            call.end(e.toString());
            throw e;
        } finally {
            call.end("ok");
        }
    }

    /** Something under way that has a deadline. */
    final class Call {
        private final long id;
        private final AtomicBoolean ended = new AtomicBoolean();

        private Call(long id) {
            this.id = id;
        }

        /** Only the first outcome counts. */
        void end(String outcome) {
            if (ended.compareAndSet(false, true)) {
                add(new Returned(System.nanoTime(), worker, id, outcome));
            }
        }
    }
}
