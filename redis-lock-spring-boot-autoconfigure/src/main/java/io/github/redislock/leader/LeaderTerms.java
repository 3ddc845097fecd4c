package io.github.redislock.leader;

import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;

/** Starts and stops the leader's work, and publishes the events of each term. */
final class LeaderTerms implements LeaderListener {
    /** As long as Spring waits for a bean to stop. */
    private static final long STOP_SECONDS = 30;

    private final @Nullable Lifecycle work;
    private final ApplicationEventPublisher events;

    /** The lock's name, set between the event that begins a term and the event that ends it. */
    private volatile @Nullable String announced;

    LeaderTerms(@Nullable Lifecycle work, ApplicationEventPublisher events) {
        this.work = work;
        this.events = events;
    }

    @Override
    public void elected(Lease lease) {
        if (work != null) {
            work.start();
        }
        announced = lease.name();
        events.publishEvent(new LeaderElectedEvent(lease.name(), lease));
    }

    @Override
    public void deposed() {
        String name = announced;
        announced = null;
        try {
            stopWork();
        } finally {
            if (name != null) {
                events.publishEvent(new LeaderDeposedEvent(name));
            }
        }
    }

    /**
     * Stops the work and waits for its stop callback. Some listener containers finish their last message after
     * {@code stop()} has returned.
     */
    void stopWork() {
        if (work == null || !work.isRunning()) {
            return;
        }
        if (work instanceof SmartLifecycle smart) {
            CompletableFuture<Boolean> stopped = new CompletableFuture<>();
            smart.stop(() -> stopped.complete(true));
            stopped.orTimeout(STOP_SECONDS, TimeUnit.SECONDS).join();
        } else {
            work.stop();
        }
    }
}
