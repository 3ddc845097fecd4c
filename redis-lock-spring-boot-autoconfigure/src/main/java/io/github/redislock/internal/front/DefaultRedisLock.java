package io.github.redislock.internal.front;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import io.github.redislock.LockAction;
import io.github.redislock.LockCallback;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.TransactionalLock;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.Use;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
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
final class DefaultRedisLock implements RedisLock, TransactionalLock {
    private final Engine engine;
    private final List<LockKey> keys;
    private final Mode mode;
    private final Options options;

    /** The keys are sorted and distinct. */
    DefaultRedisLock(Engine engine, List<LockKey> keys, Mode mode, Options options) {
        this.engine = engine;
        this.keys = keys;
        this.mode = mode;
        this.options = options;
    }

    @Override
    public Lease acquire() {
        return unlessLost(taking(Use.HANDLE, options.waitTime(false)).take(true));
    }

    @Override
    public Optional<Lease> tryAcquire() {
        return Optional.ofNullable(taking(Use.HANDLE, options.waitTime(true)).tryTake(true))
                .map(DefaultRedisLock::unlessLost);
    }

    @Override
    public <T extends @Nullable Object, E extends Throwable> T execute(LockCallback<T, E> callback) throws E {
        Checks.given("The callback", callback);
        return Work.execute(taking(Use.SCOPE, options.waitTime(false)).take(true), options.interruptOnLoss, callback);
    }

    @Override
    public <E extends Throwable> void run(LockAction<E> action) throws E {
        execute(asCallback(action));
    }

    @Override
    public <E extends Throwable> boolean tryRun(LockAction<E> action) throws E {
        LockCallback<Boolean, E> callback = asCallback(action);
        ScopedLease lease = taking(Use.SCOPE, options.waitTime(true)).tryTake(true);
        return lease != null && Work.execute(lease, options.interruptOnLoss, callback);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync() {
        CompletableFuture<Lease> result = new CompletableFuture<>();
        taking(Use.HANDLE, options.waitTime(false)).takeAsync(result, lease -> {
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
        taking(Use.STAGE, options.waitTime(false))
                .takeAsync(result, lease -> Work.executeAsync(lease, callback, result));
        return result;
    }

    @Override
    public <T extends @Nullable Object, E extends Throwable> CompletableFuture<T> executeStage(
            LockCallback<? extends CompletionStage<T>, E> callback) throws E {
        Checks.given("The callback", callback);
        return Work.executeStage(
                taking(Use.SCOPE, options.waitTime(false)).take(true), options.interruptOnLoss, callback);
    }

    @Override
    public Lock asJavaLock() {
        return new JavaLock(this);
    }

    @Override
    public Candidacy elect(LeaderListener listener) {
        Checks.given("The listener", listener);
        // Settings that cap ordinary work would depose a healthy leader again and again.
        DefaultRedisLock office = fenced().with(copy -> {
            copy.autoRenew = true;
            copy.holdAtMost = Objects.requireNonNullElse(copy.holdAtMost, ChronoUnit.FOREVER.getDuration());
        });
        return Election.begin(
                engine, () -> office.taking(Use.STAGE, Clock.FOREVER), office.options.terms(mode), listener);
    }

    @Override
    public RedisLock keyPrefix(String keyPrefix) {
        Checks.keyPart("keyPrefix", keyPrefix);
        return new DefaultRedisLock(
                engine,
                keys.stream().map(key -> new LockKey(keyPrefix, key.name())).toList(),
                mode,
                options);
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
                    "Lock " + keys.get(0) + " is in " + mode + " mode; only a semaphore has a weight");
        }
        return new DefaultRedisLock(engine, keys, mode.withWeight(weight), options);
    }

    @Override
    public DefaultRedisLock fenced() {
        if (!mode.isExclusive()) {
            throw new IllegalStateException("Lock " + keys.get(0) + " is in " + mode
                    + " mode; only an exclusive lock has a fencing token, or a leader");
        }
        return with(copy -> copy.fenced = true);
    }

    @Override
    public boolean holdsUntilCommit() {
        return Objects.requireNonNullElse(options.holdUntilCommit, !mode.isSemaphore());
    }

    @Override
    public Object identity() {
        return List.of(engine, mode, keys);
    }

    @Override
    public String toString() {
        return mode + " lock " + keys.get(0) + (keys.size() == 1 ? "" : " and " + (keys.size() - 1) + " more");
    }

    Taking taking(Use use, long wait) {
        return new Taking(engine, keys, options.terms(mode), use, holdsUntilCommit(), wait);
    }

    /** A lock that this thread took again may have been lost before. */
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
        return new DefaultRedisLock(engine, keys, mode, options.with(change));
    }

    private static <E extends Throwable> LockCallback<Boolean, E> asCallback(LockAction<E> action) {
        Checks.given("The action", action);
        return lease -> {
            action.run(lease);
            return true;
        };
    }
}
