package io.github.redislock.internal.queue;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.Hold;
import io.github.redislock.internal.lease.Keeper;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.store.Values;
import io.github.redislock.internal.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** The queues of all names that one template has in use. */
public final class Queues {
    public static final String NO_ANSWER = "Redis did not answer within the command timeout";

    final LockStore store;
    final Clock clock;
    final Keeper keeper;
    final Values values;
    final boolean handOff;
    final long maxTurn;
    final long commandTimeout;
    final LongAdder waiting = new LongAdder();
    final Lobby lobby = new Lobby(this);

    /** Claims that were given up while an attempt was under way, and are still to be undone. */
    final LongAdder unsettled = new LongAdder();

    /** Claims with a place in Redis, by the id that a grant names. */
    final Map<String, Claim> placed = new ConcurrentHashMap<>();

    private final Map<LockKey, LockQueue> byKey = new ConcurrentHashMap<>();
    private volatile boolean refusing;

    public Queues(LockStore store, Clock clock, RedisLockSettings settings) {
        this.store = store;
        this.clock = clock;
        this.commandTimeout = Clock.nanos(settings.commandTimeout());
        this.keeper = new Keeper(store, clock, commandTimeout);
        this.values = new Values(settings.applicationName());
        this.handOff = settings.handOff();
        this.maxTurn = handOff ? Clock.nanos(settings.maxTurn()) : 0;
        if (handOff) {
            store.listen(new GrantListener());
        }
    }

    /**
     * Takes all of the keys, which are sorted and distinct, or none. Cancelling gives up the wait.
     *
     * @param nested whether the caller holds other locks, which earlier calls may be waiting for
     */
    public CompletableFuture<Outcome> acquireAll(List<LockKey> keys, Request request, boolean nested) {
        return new AllOf(this, keys, request).start(nested);
    }

    /**
     * Takes one key. The future fails only by being cancelled, which gives up the wait.
     *
     * @param mayBlock whether the first attempt may use this thread
     */
    public CompletableFuture<Outcome> acquire(LockKey key, Request request, boolean mayBlock) {
        Waiter waiter = new Waiter(request);
        enqueue(key, waiter, mayBlock);
        return waiter.outcome;
    }

    void enqueue(LockKey key, Waiter waiter, boolean mayBlock) {
        boolean added = false;
        while (!added) {
            added = byKey.computeIfAbsent(key, absent -> new LockQueue(this, key))
                    .add(waiter, mayBlock);
        }
    }

    /** How many wait here behind a holder of this instance, and so have no place in Redis. */
    public int waitingUnseen(LockKey key) {
        LockQueue queue = byKey.get(key);
        return queue == null ? 0 : queue.waitingUnseen();
    }

    /** While refusing, every wait fails, those that have begun included. */
    public void refuse(boolean refuse) {
        refusing = refuse;
        if (refuse) {
            byKey.values().forEach(LockQueue::refuseWaiters);
            lobby.clear();
        }
    }

    public Keeper keeper() {
        return keeper;
    }

    public long waiting() {
        return waiting.sum();
    }

    /** Whether Redis has answered everything that frees a lock. */
    public boolean isSettled() {
        return unsettled.sum() == 0 && keeper.releasing() == 0;
    }

    public int namesInUse() {
        return byKey.size();
    }

    public Stream<Hold> holds() {
        return byKey.values().stream().flatMap(queue -> queue.holds().stream());
    }

    public Stream<Map.Entry<LockKey, Request>> requests() {
        return byKey.values().stream()
                .flatMap(queue -> queue.requests().stream().map(request -> Map.entry(queue.key, request)));
    }

    boolean isRefusing() {
        return refusing;
    }

    void retire(LockQueue queue) {
        byKey.remove(queue.key, queue);
    }

    private final class GrantListener implements LockStore.Grants {
        @Override
        public void granted(String value, int attempt) {
            Claim claim = placed.get(value.substring(0, Token.ID_LENGTH));
            if (claim != null) {
                claim.queue.step(() -> claim.granted(value, attempt));
            }
        }

        @Override
        public void resumed() {
            placed.values().forEach(claim -> claim.queue.step(claim::attempt));
        }
    }
}
