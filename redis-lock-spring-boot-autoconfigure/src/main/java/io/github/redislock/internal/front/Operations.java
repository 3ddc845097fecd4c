package io.github.redislock.internal.front;

import io.github.redislock.LockHolder;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.queue.Queues;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.springframework.util.Assert;

/** Checks names and hands out locks; makes the calls that are a single step in Redis. */
final class Operations implements RedisLockOperations {
    private static final int MOST_NAMES = 10_000;

    private final Engine engine;
    private final Options defaults;

    Operations(Engine engine) {
        this.engine = engine;
        this.defaults = new Options(engine.settings);
    }

    @Override
    public RedisLock lock(String name) {
        return new DefaultRedisLock(engine, List.of(key(name)), Mode.EXCLUSIVE, defaults);
    }

    @Override
    public RedisLock lockAll(Collection<String> names) {
        Set<LockKey> keys = new TreeSet<>();
        for (String name : Checks.given("The names", names)) {
            if (keys.add(key(name)) && keys.size() > MOST_NAMES) {
                throw new IllegalArgumentException("lockAll takes at most 10,000 distinct names, but was given "
                        + names.size() + "; split the work, or lock what they belong to");
            }
        }
        Assert.notEmpty(keys, "lockAll needs at least one name");
        return new DefaultRedisLock(engine, List.copyOf(keys), Mode.EXCLUSIVE, defaults);
    }

    @Override
    public RedisLock readLock(String name) {
        return new DefaultRedisLock(engine, List.of(key(name)), Mode.READ, defaults);
    }

    @Override
    public RedisLock semaphore(String name, int permits) {
        return new DefaultRedisLock(
                engine, List.of(key(name)), new Mode(Checks.atLeastOne("permits", permits)), defaults);
    }

    @Override
    public Optional<LockHolder> holder(String name) {
        LockKey key = key(name);
        return call(key, engine.store::holder)
                .map(holder -> new LockHolder(
                        holder.token(),
                        holder.kind(),
                        holder.ttl(),
                        holder.application(),
                        holder.host(),
                        holder.pid(),
                        holder.acquiredAt(),
                        holder.holders(),
                        holder.waiting() + engine.queues.waitingUnseen(key)));
    }

    @Override
    public boolean revoke(String name, String token) {
        Checks.given("The token", token);
        return call(key(name), key -> engine.store.revoke(key, token, Clock.nanos(defaults.ttl)));
    }

    @Override
    public boolean tryLock(String name, String requestId, Duration ttl) {
        Checks.text("requestId", requestId);
        long life = Clock.nanos(Checks.ttl("ttl", ttl));
        // Not on this thread: an interrupt there would leave it unknown whether the key was set.
        return call(key(name), key -> engine.store.tryLock(key, requestId, life));
    }

    @Override
    public boolean renew(String name, String requestId, Duration ttl) {
        Checks.text("requestId", requestId);
        long life = Clock.nanos(Checks.ttl("ttl", ttl));
        return call(key(name), key -> engine.store.renew(key, requestId, life));
    }

    @Override
    public boolean unlock(String name, String requestId) {
        Checks.text("requestId", requestId);
        return call(key(name), key -> engine.store.unlock(key, requestId));
    }

    private LockKey key(String name) {
        return new LockKey(engine.settings.keyPrefix(), Checks.name(name));
    }

    private <T> T call(LockKey key, Function<LockKey, CompletableFuture<T>> step) {
        if (engine.isClosed()) {
            throw Failures.unavailable(key, "the lock template has been closed", null);
        }
        CompletableFuture<T> answer = step.apply(key);
        if (!Futures.await(answer, engine.commandTimeout, false)) {
            throw Failures.unavailable(key, Queues.NO_ANSWER, null);
        }
        try {
            return answer.join();
        } catch (CompletionException | CancellationException e) {
            throw Failures.unavailable(key, "Redis failed", Objects.requireNonNullElse(e.getCause(), e));
        }
    }
}
