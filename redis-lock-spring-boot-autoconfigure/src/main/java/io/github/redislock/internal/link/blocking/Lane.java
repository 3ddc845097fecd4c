package io.github.redislock.internal.link.blocking;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import org.springframework.dao.QueryTimeoutException;

/**
 * Sends requests in order, one batch at a time: what arrives meanwhile makes up the next. A batch that takes longer than
 * the timeout is interrupted and left behind. The lane's monitor guards all state.
 */
final class Lane {
    // A client may ignore the interrupt. This many of its threads can pile up, and then requests time out unsent.
    private static final int MOST_THREADS = 4;

    private final Workers workers;
    private final Duration timeout;
    private final Carrier carrier;
    private final Deque<Request> queue = new ArrayDeque<>();
    private boolean busy;
    private int threads;

    Lane(Workers workers, Duration timeout, Carrier carrier) {
        this.workers = workers;
        this.timeout = timeout;
        this.carrier = carrier;
    }

    synchronized void add(Request request) {
        while (!queue.isEmpty() && queue.getFirst().reply.isDone()) {
            queue.removeFirst();
        }
        queue.add(request);
        startNext();
    }

    /** Puts requests that have not run back, ahead of those that came after them. */
    synchronized void putBack(List<Request> requests) {
        for (int i = requests.size() - 1; i >= 0; i--) {
            queue.addFirst(requests.get(i));
        }
        startNext();
    }

    synchronized boolean isIdle() {
        return threads == 0 && queue.isEmpty();
    }

    private void startNext() {
        if (!busy && threads < MOST_THREADS && !queue.isEmpty()) {
            busy = true;
            threads++;
            workers.run(new Batch());
        }
    }

    interface Carrier {
        /** Sends the requests that it takes, up to a number of its choice. They fail if it throws. */
        void carry(IntFunction<List<Request>> take) throws Exception;
    }

    private final class Batch implements Runnable {
        private final List<Request> requests = new ArrayList<>();
        private boolean over;

        @Override
        public void run() {
            Thread thread = Thread.currentThread();
            Future<?> watchdog = workers.after(timeout, () -> abandon(thread));
            try {
                carrier.carry(this::take);
            } catch (Exception | LinkageError e) {
                // With none taken it failed to connect, which is the answer to all that wait.
                List<Request> failed = requests.isEmpty() ? take(Integer.MAX_VALUE) : requests;
                Throwable failure = explain(e);
                failed.forEach(request -> request.fail(failure));
            } finally {
                watchdog.cancel(false);
                synchronized (Lane.this) {
                    threads--;
                    makeWay();
                }
            }
        }

        private Throwable explain(Throwable failure) {
            synchronized (Lane.this) {
                if (over) {
                    return new QueryTimeoutException("Redis did not answer within the command timeout", failure);
                }
            }
            Throwable cause = failure.getCause();
            return failure instanceof ExecutionException && cause != null ? cause : failure;
        }

        private List<Request> take(int most) {
            synchronized (Lane.this) {
                while (!over && requests.size() < most && !queue.isEmpty()) {
                    Request next = queue.removeFirst();
                    if (!next.reply.isDone()) {
                        requests.add(next);
                    }
                }
                return requests;
            }
        }

        private void abandon(Thread thread) {
            synchronized (Lane.this) {
                if (!over) {
                    thread.interrupt();
                    makeWay();
                }
            }
        }

        private void makeWay() {
            if (!over) {
                over = true;
                busy = false;
            }
            startNext();
        }
    }
}
