package io.github.redislock.internal.queue;

import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Orders the {@code lockAll} calls of this instance. A call that will take its names one by one first waits here, holding nothing, while an earlier call that
 * shares a name with it is still taking its locks. A call that waits while it holds some names delays others, and many
 * such calls form convoys.
 *
 * <p>Only speed depends on this order, so the wait here is short. The earlier call may be stuck on a name that this
 * call does not need.
 */
final class LockAllOrder {
    private final LocalLocks locks;

    /** For each name, the last call to ask for it, until that call ends. Guarded by itself. */
    private final Map<LockKey, CompletableFuture<?>> latest = new HashMap<>();

    private final Set<Runnable> staying = ConcurrentHashMap.newKeySet();

    LockAllOrder(LocalLocks locks) {
        this.locks = locks;
    }

    /** Records a call until it ends. Returns the call before it for each of its names that has one. */
    List<CompletableFuture<?>> enter(List<LockKey> keys, CompletableFuture<?> call) {
        List<CompletableFuture<?>> earlier = new ArrayList<>();
        synchronized (latest) {
            for (LockKey key : keys) {
                CompletableFuture<?> before = latest.put(key, call);
                if (before != null) {
                    earlier.add(before);
                }
            }
        }
        Futures.when(call, (outcome, cancellation) -> forget(keys, call));
        return earlier;
    }

    /** Runs {@code begin} when the earlier calls are done, at {@code stayEnd}, or when the call is cancelled. */
    void follow(List<CompletableFuture<?>> earlier, long stayEnd, CompletableFuture<?> call, Runnable begin) {
        if (earlier.isEmpty() || stayEnd <= locks.clock.now()) {
            begin.run();
            return;
        }
        CompletableFuture<Boolean> turn = new CompletableFuture<>();
        Runnable sendOn = () -> turn.complete(true);
        staying.add(sendOn);
        locks.waiting.increment();
        Futures.when(turn, (due, failure) -> {
            staying.remove(sendOn);
            locks.waiting.decrement();
            begin.run();
        });
        locks.clock.orElse(turn, stayEnd, true);
        Futures.when(call, (outcome, cancellation) -> sendOn.run());
        // Go through the clock. A long chain of calls that each fail at once would otherwise overflow the stack.
        Futures.when(Futures.all(earlier), (done, cancellation) -> locks.clock.orElse(turn, 0, true));
        if (locks.isRefusing()) {
            sendOn.run();
        }
    }

    /** Lets all waiting calls continue. This is for a shutdown, after which the clock would not wake them. */
    void clear() {
        staying.forEach(Runnable::run);
    }

    private void forget(List<LockKey> keys, CompletableFuture<?> call) {
        synchronized (latest) {
            keys.forEach(key -> latest.remove(key, call));
        }
    }
}
