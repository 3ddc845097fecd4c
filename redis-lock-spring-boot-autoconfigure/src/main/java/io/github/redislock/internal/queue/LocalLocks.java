package io.github.redislock.internal.queue;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.lease.HeldKey;
import io.github.redislock.internal.lease.LeaseKeeper;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.store.Token;
import io.github.redislock.internal.store.Values;
import io.github.redislock.internal.time.Clock;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link LocalLock} of each name that one template has in use. */
public final class LocalLocks {
    public static final String NO_ANSWER = "Redis did not answer within the command timeout";

    private static final long FREQUENT = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int PROMPTS_AT_ONCE = 100;

    final LockStore store;
    final Clock clock;
    final LeaseKeeper keeper;
    final Values values;
    final boolean handOff;
    final long maxTurn;
    final long commandTimeout;
    final RetryThrottle throttle;
    final LongAdder waiting = new LongAdder();
    final LockAllOrder lockAllOrder = new LockAllOrder(this);

    /** Contenders that were given up while an attempt was under way, and are still to be undone. */
    final LongAdder unsettled = new LongAdder();

    /** Contenders with a place in Redis, by the id that a grant names. */
    final Map<String, Contender> placed = new ConcurrentHashMap<>();

    /** By the id that a prompt names. */
    final Map<String, JointContender> jointContenders = new ConcurrentHashMap<>();

    private final Map<LockKey, LocalLock> byKey = new ConcurrentHashMap<>();
    private final Limits limits;
    private volatile long lastNewsAt = Long.MIN_VALUE;
    private volatile boolean refusing;

    public LocalLocks(LockStore store, Clock clock, RedisLockSettings settings) {
        this(store, clock, settings, Limits.DEFAULT);
    }

    LocalLocks(LockStore store, Clock clock, RedisLockSettings settings, Limits limits) {
        this.limits = limits;
        this.throttle = new RetryThrottle(clock);
        this.store = store;
        this.clock = clock;
        this.commandTimeout = Clock.nanos(settings.commandTimeout());
        this.keeper = new LeaseKeeper(store, clock, Clock.nanos(settings.longHoldWarning()));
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
        return new LockAllCall(this, keys, request).start(nested);
    }

    /**
     * Takes one key. The future fails only by being cancelled, which gives up the wait.
     *
     * @param mayBlock whether the first attempt may use this thread
     */
    public CompletableFuture<Outcome> acquire(LockKey key, Request request, boolean mayBlock) {
        String limit = limitReached();
        if (limit != null) {
            return CompletableFuture.completedFuture(new Outcome.Unavailable(key, limit, null));
        }
        Waiter waiter = new Waiter(request);
        enqueue(key, waiter, mayBlock);
        return waiter.outcome;
    }

    void enqueue(LockKey key, Waiter waiter, boolean mayBlock) {
        boolean added = false;
        while (!added) {
            added = byKey.computeIfAbsent(key, absent -> new LocalLock(this, key))
                    .add(waiter, mayBlock);
        }
    }

    /** Returns null if the contender has to queue for this key with the other local waiters. */
    @Nullable
    LocalLock join(LockKey key, JointContender contender) {
        while (true) {
            LocalLock lock = byKey.computeIfAbsent(key, absent -> new LocalLock(this, key));
            LocalLock.Admission admission = lock.join(contender);
            if (admission != LocalLock.Admission.RETIRED) {
                return admission == LocalLock.Admission.ADMITTED ? lock : null;
            }
        }
    }

    /** Names the limit that leaves no room for another call, or returns null. */
    @Nullable
    String limitReached() {
        return limits.reachedBy(waiting.sum(), keeper.leases() + keeper.releasing());
    }

    /** How many wait here behind a holder of this instance, and so have no place in Redis. */
    public int waitingUnseen(LockKey key) {
        LocalLock lock = byKey.get(key);
        return lock == null ? 0 : lock.waitingUnseen();
    }

    /** While {@code refuse} is true, every wait fails. That includes waits that have already begun. */
    public void refuse(boolean refuse) {
        refusing = refuse;
        if (refuse) {
            byKey.values().forEach(LocalLock::refuseWaiters);
            jointContenders.values().forEach(contender -> contender.outcome.complete(List.of()));
            lockAllOrder.clear();
        }
    }

    public LeaseKeeper keeper() {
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

    public Stream<HeldKey> heldKeys() {
        return byKey.values().stream().flatMap(lock -> lock.heldKeys().stream());
    }

    public Stream<Map.Entry<LockKey, Request>> requests(int limit) {
        return byKey.values().stream()
                .flatMap(lock -> lock.requests(limit).stream().map(request -> Map.entry(lock.key, request)))
                .limit(limit);
    }

    boolean handOffsAreFrequent() {
        return lastNewsAt > clock.now() - FREQUENT;
    }

    boolean isRefusing() {
        return refusing;
    }

    void retire(LocalLock lock) {
        byKey.remove(lock.key, lock);
    }

    private final class GrantListener implements LockStore.Grants {
        @Override
        public void granted(LockStore.Grant grant) {
            tell(grant.value(), contender -> contender.granted(grant));
        }

        @Override
        public void prompted(String value, int attempt) {
            JointContender joint = jointContenders.get(value.substring(0, Token.ID_LENGTH));
            if (joint == null) {
                tell(value, Contender::prompted);
            } else {
                lastNewsAt = clock.now();
                joint.prompted(attempt);
            }
        }

        @Override
        public void resumed() {
            promptAll(placed.values().iterator());
        }

        private void tell(String value, Consumer<Contender> news) {
            Contender contender = placed.get(value.substring(0, Token.ID_LENGTH));
            if (contender != null) {
                lastNewsAt = clock.now();
                contender.lock.step(() -> news.accept(contender));
            }
        }

        private void promptAll(Iterator<Contender> rest) {
            for (int i = 0; i < PROMPTS_AT_ONCE && rest.hasNext(); i++) {
                Contender contender = rest.next();
                contender.lock.step(contender::prompted);
            }
            if (rest.hasNext()) {
                clock.at(clock.now() + PROMPTS_AT_ONCE * RetryThrottle.PAUSE_FOR_EACH_NAME, () -> promptAll(rest));
            }
        }
    }
}
