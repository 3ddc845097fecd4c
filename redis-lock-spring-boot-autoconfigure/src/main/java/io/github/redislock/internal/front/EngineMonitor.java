package io.github.redislock.internal.front;

import io.github.redislock.internal.monitor.LockObserver;
import io.github.redislock.internal.monitor.Monitor;
import io.github.redislock.internal.queue.LocalLocks;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Counts and lists the local locks' holders and waiters, and passes each call on to the observers. */
final class EngineMonitor implements Monitor {
    private static final Log log = LogFactory.getLog(EngineMonitor.class);

    private final LocalLocks localLocks;
    private final Clock clock;
    private final List<LockObserver> observers = new CopyOnWriteArrayList<>();

    EngineMonitor(LocalLocks localLocks, Clock clock) {
        this.localLocks = localLocks;
        this.clock = clock;
    }

    LockObserver.@Nullable Call waiting(String name, Mode mode, String group) {
        Calls calls = CallLog.isOn() ? new Calls(new CallLog(name, mode, clock), null) : null;
        for (LockObserver observer : observers) {
            try {
                calls = new Calls(observer.waiting(name, mode.toString(), group), calls);
            } catch (RuntimeException e) {
                log.warn("A lock observer failed", e);
            }
        }
        return calls;
    }

    @Override
    public void observe(LockObserver observer) {
        observers.add(observer);
    }

    @Override
    public int leasesHeld() {
        return (int) localLocks.keeper().leases();
    }

    @Override
    public int waiters() {
        return (int) localLocks.waiting();
    }

    @Override
    public long losses() {
        return localLocks.keeper().losses();
    }

    @Override
    public long renewalFailures() {
        return localLocks.keeper().renewalFailures();
    }

    @Override
    public List<User> leases(int limit) {
        return localLocks
                .heldKeys()
                .flatMap(heldKey -> heldKey.keyLeases().stream())
                .limit(limit)
                .map(keyLease -> user(keyLease.key(), keyLease.mode(), keyLease.thread(), keyLease.since()))
                .toList();
    }

    @Override
    public List<User> waiting(int limit) {
        return localLocks
                .requests(limit)
                .map(entry -> user(
                        entry.getKey(),
                        entry.getValue().terms().mode(),
                        entry.getValue().thread(),
                        entry.getValue().start()))
                .toList();
    }

    private User user(LockKey key, Mode mode, Thread thread, long since) {
        return new User(
                key.name(), key.prefix(), mode.toString(), thread.getName(), Duration.ofNanos(clock.now() - since));
    }

    /** Tells each observer. One that throws, as a tracer may, must not cost the caller its lease or its result. */
    private record Calls(LockObserver.Call first, @Nullable Calls rest) implements LockObserver.Call {
        @Override
        public void failed(LockObserver.Outcome outcome) {
            tell(call -> call.failed(outcome));
        }

        @Override
        public void acquired() {
            tell(LockObserver.Call::acquired);
        }

        @Override
        public void ended(boolean lost) {
            tell(call -> call.ended(lost));
        }

        private void tell(Consumer<LockObserver.Call> news) {
            try {
                news.accept(first);
            } catch (RuntimeException e) {
                log.warn("A lock observer failed", e);
            }
            if (rest != null) {
                rest.tell(news);
            }
        }
    }
}
