package io.github.redislock.internal.front;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Writes the steps of one call to the debug log. */
final class CallLog implements LockObserver.Call {
    private static final Log log = LogFactory.getLog(CallLog.class);

    private final String lock;
    private final Clock clock;
    private long since;

    /** The later steps may be logged by other threads, so each line names the caller's. */
    CallLog(String name, Mode mode, Clock clock) {
        this.lock = "Lock " + Text.quote(name) + " (" + mode + ", thread "
                + Text.quote(Thread.currentThread().getName()) + ")";
        this.clock = clock;
        this.since = clock.now();
        log.debug(lock + " is requested");
    }

    static boolean isOn() {
        return log.isDebugEnabled();
    }

    @Override
    public void failed(LockObserver.Outcome outcome) {
        step(outcome.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public void acquired() {
        step("acquired");
    }

    @Override
    public void ended(boolean lost) {
        step(lost ? "lost" : "released");
    }

    private void step(String event) {
        long now = clock.now();
        log.debug(lock + " was " + event + " after " + TimeUnit.NANOSECONDS.toMillis(now - since) + " ms");
        since = now;
    }
}
