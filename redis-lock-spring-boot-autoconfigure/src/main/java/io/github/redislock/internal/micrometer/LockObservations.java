package io.github.redislock.internal.micrometer;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.queue.Outcome;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reports the wait for a lock and the time it is held as two children of the caller's observation. Neither opens a
 * scope, because each may end on another thread. Their names differ from those of {@link LockMeters}, because Boot
 * derives a timer from each.
 */
record LockObservations(ObservationRegistry registry) implements LockObserver {

    @Override
    public Call waiting(String name, String mode, String group) {
        return new ObservedCall(name, mode);
    }

    private final class ObservedCall implements Call {
        private final String name;
        private final String mode;
        private final @Nullable Observation parent = registry.getCurrentObservation();
        private Observation stage;

        ObservedCall(String name, String mode) {
            this.name = name;
            this.mode = mode;
            this.stage = start("redis.lock.waiting", "lock wait");
        }

        @Override
        public void failed(Outcome outcome) {
            stop(outcome.name().toLowerCase(Locale.ROOT));
        }

        @Override
        public void acquired() {
            stop("acquired");
            stage = start("redis.lock.holding", "lock hold");
        }

        @Override
        public void ended(boolean lost) {
            stop(lost ? "lost" : "released");
        }

        private Observation start(String observation, String span) {
            return Observation.createNotStarted(observation, registry)
                    .contextualName(span)
                    .parentObservation(parent)
                    .lowCardinalityKeyValue("mode", mode)
                    .highCardinalityKeyValue("lock.name", name)
                    .start();
        }

        private void stop(String outcome) {
            stage.lowCardinalityKeyValue("outcome", outcome).stop();
        }
    }
}
