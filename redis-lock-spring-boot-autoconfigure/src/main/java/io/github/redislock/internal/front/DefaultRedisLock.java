package io.github.redislock.internal.front;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import io.github.redislock.LockAction;
import io.github.redislock.LockCallback;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.scope.LeaseOwner;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Names, a mode and options, and every way of taking them. */
final class DefaultRedisLock implements TransactionalLock {
    final Engine engine;
    private final LockNames names;
    private final Mode mode;
    private final Options options;

    DefaultRedisLock(Engine engine, LockNames names, Mode mode, Options options) {
        this.engine = engine;
        this.names = names;
        this.mode = mode;
        this.options = options;
    }

    @Override
    public Lease acquire() {
        return unlessLost(taking(LeaseOwner.HANDLE, options.waitTime(false)).take(true));
    }

    @Override
    public Optional<Lease> tryAcquire() {
        return Optional.ofNullable(
                        taking(LeaseOwner.HANDLE, options.waitTime(true)).tryTake(true))
                .map(DefaultRedisLock::unlessLost);
    }

    @Override
    public <T extends @Nullable Object, E extends Throwable> T execute(LockCallback<T, E> callback) throws E {
        Checks.given("The callback", callback);
        return Work.execute(
                taking(LeaseOwner.SCOPE, options.waitTime(false)).take(true), options.interruptOnLoss, callback);
    }

    @Override
    public <E extends Throwable> void run(LockAction<E> action) throws E {
        execute(asCallback(action));
    }

    @Override
    public <E extends Throwable> boolean tryRun(LockAction<E> action) throws E {
        LockCallback<Boolean, E> callback = asCallback(action);
        ScopedLease lease = taking(LeaseOwner.SCOPE, options.waitTime(true)).tryTake(true);
        return lease != null && Work.execute(lease, options.interruptOnLoss, callback);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync() {
        CompletableFuture<Lease> result = new CompletableFuture<>();
        taking(LeaseOwner.HANDLE, options.waitTime(false)).takeAsync(result, lease -> {
            if (!result.complete(lease)) {
                lease.endMinimumIn(Duration.ZERO);
                Futures.when(lease.closeAsync(), (closed, loss) -> {});
            }
        });
        return result;
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> executeAsync(
            Function<? super Lease, ? extends CompletionStage<T>> callback) {
        Checks.given("The callback", callback);
        CompletableFuture<T> result = new CompletableFuture<>();
        taking(LeaseOwner.STAGE, options.waitTime(false))
                .takeAsync(result, lease -> Work.executeAsync(lease, callback, result));
        return result;
    }

    @Override
    public <T extends @Nullable Object, E extends Throwable> CompletableFuture<T> executeStage(
            LockCallback<? extends CompletionStage<T>, E> callback) throws E {
        Checks.given("The callback", callback);
        return Work.executeStage(
                taking(LeaseOwner.SCOPE, options.waitTime(false)).take(true), options.interruptOnLoss, callback);
    }

    @Override
    public Lock asJavaLock() {
        return new JavaLock(this);
    }

    @Override
    public Candidacy elect(LeaderListener listener) {
        Checks.given("The listener", listener);
        // Settings that limit ordinary work would make a healthy leader lose its lock again and again.
        DefaultRedisLock office = withMappedNames().fenced().with(copy -> {
            copy.autoRenew = true;
            copy.holdAtMost = Objects.requireNonNullElse(copy.holdAtMost, ChronoUnit.FOREVER.getDuration());
        });
        return Election.begin(
                engine, () -> office.taking(LeaseOwner.STAGE, Clock.FOREVER), office.options.terms(mode), listener);
    }

    @Override
    public RedisLock keyPrefix(String keyPrefix) {
        return new DefaultRedisLock(engine, names.withPrefix(Checks.keyPart("keyPrefix", keyPrefix)), mode, options);
    }

    @Override
    public RedisLock group(String group) {
        return with(copy -> copy.group = Checks.keyPart("group", Checks.text("group", group)));
    }

    @Override
    public RedisLock unmapped() {
        return new DefaultRedisLock(engine, names.unmapped(), mode, options);
    }

    @Override
    public RedisLock currentReads(boolean currentReads) {
        return with(copy -> copy.currentReads = currentReads);
    }

    @Override
    public RedisLock ttl(Duration ttl) {
        return with(copy -> copy.ttl = Checks.ttl("ttl", ttl));
    }

    @Override
    public RedisLock autoRenew(boolean autoRenew) {
        return with(copy -> copy.autoRenew = autoRenew);
    }

    @Override
    public RedisLock waitUpTo(Duration wait) {
        return with(copy -> copy.timeout = Checks.waitTime("waitUpTo", wait));
    }

    @Override
    public RedisLock retryInterval(Duration interval) {
        return with(copy -> copy.retryInterval = Checks.positive("retryInterval", interval));
    }

    @Override
    public RedisLock maxAttempts(int attempts) {
        return with(copy -> copy.maxAttempts = Checks.atLeastOne("maxAttempts", attempts));
    }

    @Override
    public RedisLock holdAtMost(Duration limit) {
        return with(copy -> copy.holdAtMost = Checks.positive("holdAtMost", limit));
    }

    @Override
    public RedisLock holdAtLeast(Duration minimum) {
        return with(copy -> copy.holdAtLeast = Checks.zeroOrMore("holdAtLeast", minimum));
    }

    @Override
    public RedisLock holdUntilCommit(boolean holdUntilCommit) {
        return with(copy -> copy.holdUntilCommit = holdUntilCommit);
    }

    @Override
    public RedisLock interruptOnLoss(boolean interruptOnLoss) {
        return with(copy -> copy.interruptOnLoss = interruptOnLoss);
    }

    @Override
    public RedisLock weight(int weight) {
        if (!mode.isSemaphore()) {
            throw new IllegalStateException(
                    "Lock " + names.keys().get(0) + " is in " + mode + " mode; only a semaphore has a weight");
        }
        return new DefaultRedisLock(engine, names, mode.withWeight(weight), options);
    }

    @Override
    public DefaultRedisLock fenced() {
        if (!mode.isExclusive()) {
            throw new IllegalStateException("Lock " + names.keys().get(0) + " is in " + mode
                    + " mode; only an exclusive lock has a fencing token, or a leader");
        }
        return with(copy -> copy.fenced = true);
    }

    @Override
    public boolean holdsUntilCommit() {
        return options.holdsUntilCommit(mode);
    }

    @Override
    public DefaultRedisLock withMappedNames() {
        return new DefaultRedisLock(engine, names.mappedBy(engine.nameMapper).unmapped(), mode, options);
    }

    @Override
    public String name() {
        return names.keys().get(0).name();
    }

    @Override
    public List<Object> identities() {
        return names.keys().stream().<Object>map(key -> List.of(engine, key)).toList();
    }

    @Override
    public long waitNanos() {
        return options.waitTime(false);
    }

    @Override
    public RedisLock reentering(Collection<Lease> leases) {
        return with(copy ->
                copy.ownLeases = leases.stream().map(ScopedLease.class::cast).toList());
    }

    /** Equal for locks of one template with the same names and mode, whatever their other options. */
    Object identity() {
        return List.of(engine, mode, names.keys());
    }

    @Override
    public String toString() {
        List<LockKey> keys = names.keys();
        return mode + " lock " + keys.get(0) + (keys.size() == 1 ? "" : " and " + (keys.size() - 1) + " more");
    }

    Taking taking(LeaseOwner owner, long wait) {
        return new Taking(engine, names.mappedBy(engine.nameMapper), mode, options, owner, wait);
    }

    /** Checks the lease, because a lock that this thread has re-entered may already be lost. */
    static ScopedLease unlessLost(ScopedLease lease) {
        try {
            lease.ensureHeld();
            return lease;
        } catch (LockLostException e) {
            Work.closeAfter(e, lease);
            throw e;
        }
    }

    private DefaultRedisLock with(Consumer<Options> change) {
        return new DefaultRedisLock(engine, names, mode, options.with(change));
    }

    private static <E extends Throwable> LockCallback<Boolean, E> asCallback(LockAction<E> action) {
        Checks.given("The action", action);
        return lease -> {
            action.run(lease);
            return true;
        };
    }
}
