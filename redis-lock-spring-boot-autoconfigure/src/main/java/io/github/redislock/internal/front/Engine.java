package io.github.redislock.internal.front;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.monitor.Monitor;
import io.github.redislock.internal.queue.LocalLocks;
import io.github.redislock.internal.scope.Scopes;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.LockStore;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import io.github.redislock.internal.transaction.SpringTransaction;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts the stages together over a store, and shuts them down in order. */
public final class Engine implements AutoCloseable {
    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(5);

    final RedisLockSettings settings;
    final LockStore store;
    final Clock clock;
    final LocalLocks localLocks;
    final Scopes scopes;
    final EngineMonitor monitor;
    final Callbacks callbacks;

    /** Separate from the other callbacks, so that work that blocks cannot delay the report of a loss. */
    final Callbacks lossCallbacks;

    final long commandTimeout;
    final long shutdownTimeout;

    volatile @Nullable LockNameMapper nameMapper;

    private final BarePair barePair = new BarePair(this);
    private final Set<Election> elections = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean closed;

    /** What is left of the shutdown timeout, which stop and close share. */
    private volatile long grace;

    public Engine(LockStore store, Clock clock, RedisLockSettings settings) {
        this(store, clock, settings, SpringTransaction::aroundCaller);
    }

    /** The test double leaves the transaction of a test out of {@code transactions}. */
    public Engine(
            LockStore store, Clock clock, RedisLockSettings settings, Supplier<List<SpringTransaction>> transactions) {
        this.settings = settings;
        this.store = store;
        this.clock = clock;
        this.callbacks = new Callbacks("callback", clock);
        this.lossCallbacks = new Callbacks("loss", clock);
        this.commandTimeout = Clock.nanos(settings.commandTimeout());
        this.shutdownTimeout = Clock.nanos(settings.shutdownTimeout());
        this.grace = shutdownTimeout;
        this.localLocks = new LocalLocks(store, clock, settings);
        this.scopes = new Scopes(clock, commandTimeout, transactions::get, callbacks, lossCallbacks);
        this.monitor = new EngineMonitor(localLocks, clock);
    }

    /** The engine behind a template, also behind a proxy or spy of it. Null for a mock. */
    public static @Nullable Engine of(RedisLockOperations template) {
        return template.lock("any") instanceof DefaultRedisLock lock ? lock.engine : null;
    }

    /** The monitor of a template that is no mock. */
    public static Monitor monitorOf(RedisLockOperations template) {
        return Objects.requireNonNull(of(template), "Not a real lock template").monitor;
    }

    public RedisLockOperations operations() {
        return new Operations(this, barePair);
    }

    public Monitor monitor() {
        return monitor;
    }

    /** Ends every lease of this name as lost, as the next renewal would if its key were gone. For the test double. */
    public void lose(String name, String reason) {
        localLocks
                .heldKeys()
                .filter(heldKey -> heldKey.token().key().name().equals(name))
                .toList()
                .forEach(heldKey -> heldKey.abandon(reason));
    }

    /** Undoes {@link #stop}. Candidates take part in their elections again. */
    public void start() {
        if (!closing.get()) {
            grace = shutdownTimeout;
            elections.forEach(Election::stand);
        }
    }

    /**
     * Lets holders finish. Locks work again afterwards, for executors and beans that finish their work only when they
     * are destroyed.
     */
    public void stop() {
        drain();
        localLocks.refuse(false);
        if (closing.get()) {
            localLocks.refuse(true);
        }
    }

    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        drain();
        closed = true;
        localLocks
                .heldKeys()
                .toList()
                .forEach(heldKey -> heldKey.abandon("the template was closed while its work still ran"));
        store.close();
        clock.close();
        lossCallbacks.close();
        callbacks.close();
    }

    /** Makes one step in Redis, and waits for its answer. */
    <T> T call(LockKey key, Supplier<CompletableFuture<T>> step) {
        if (closed) {
            throw Failures.unavailable(key, "the lock template has been closed", null);
        }
        long end = clock.now() + commandTimeout;
        CompletableFuture<T> answer = step.get();
        if (!Futures.await(answer, end - clock.now(), false)) {
            throw Failures.unavailable(key, LocalLocks.NO_ANSWER, null);
        }
        try {
            return answer.join();
        } catch (CompletionException | CancellationException e) {
            throw Failures.unavailable(key, "Redis failed", Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    void register(Election election) {
        elections.add(election);
        if (closing.get()) {
            throw new IllegalStateException("The lock template has been closed");
        }
        election.stand();
    }

    void unregister(Election election) {
        elections.remove(election);
    }

    private void drain() {
        // A leader's lease is awaited below with all the others.
        elections.forEach(election -> Futures.when(election.resign(), (over, failure) -> {}));
        localLocks.refuse(true);
        grace = awaitUntil(() -> localLocks.keeper().leases() == 0, grace);
        awaitUntil(localLocks::isSettled, commandTimeout);
    }

    /** Returns the time that is left. */
    private long awaitUntil(BooleanSupplier condition, long nanos) {
        long end = clock.now() + nanos;
        while (!condition.getAsBoolean() && clock.now() < end) {
            Futures.await(new CompletableFuture<>(), POLL, false);
        }
        return Math.max(0, end - clock.now());
    }
}
