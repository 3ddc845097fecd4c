package io.github.redislock.faultrun.history;

import io.github.redislock.faultrun.history.Event.Stalled;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Records when this process did not run, so that the checker does not blame that time on the lock. */
public final class StallWatch implements AutoCloseable {
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long STALL = TimeUnit.MILLISECONDS.toNanos(150);

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private long lastTick = System.nanoTime();

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    public StallWatch(String source, Consumer<Event> history) {
        Runnable tick = () -> {
            long now = System.nanoTime();
            if (now - lastTick > STALL) {
                history.accept(new Stalled(now, source, lastTick));
            }
            lastTick = now;
        };
        timer.scheduleWithFixedDelay(tick, TICK, TICK, TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
