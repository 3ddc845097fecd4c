package io.github.redislock.internal.lease;

import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.LockStore.Extension;
import io.github.redislock.internal.store.Standing;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gathers the renewals that fall due together, so that the store can send them as one command. */
final class RenewalBatcher {
    private static final int FULL_BATCH = 128;
    private static final long LONGEST_DELAY = TimeUnit.MILLISECONDS.toNanos(5);

    private final LockStore store;
    private final Clock clock;
    private List<Renewal> batch = new ArrayList<>();
    private Clock.Alarm alarm = Clock.Alarm.NONE;

    RenewalBatcher(LockStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    void add(Extension extension, Futures.Listener<Standing> listener) {
        synchronized (this) {
            batch.add(new Renewal(extension, listener));
            if (batch.size() == 1) {
                alarm = clock.urgentlyAt(clock.now() + LONGEST_DELAY, this::send);
            }
            if (batch.size() < FULL_BATCH) {
                return;
            }
        }
        send();
    }

    private void send() {
        List<Renewal> due;
        synchronized (this) {
            alarm.cancel();
            due = batch;
            batch = new ArrayList<>();
        }
        List<CompletableFuture<Standing>> answers =
                store.extendAll(due.stream().map(Renewal::extension).toList());
        for (int i = 0; i < due.size(); i++) {
            Futures.when(answers.get(i), due.get(i).listener());
        }
    }

    private record Renewal(Extension extension, Futures.Listener<Standing> listener) {}
}
