package io.github.redislock.internal.front;

import io.github.redislock.Lease;
import io.github.redislock.LockHolder;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.util.Assert;

/** Checks names and hands out locks; makes the calls that are a single step in Redis. */
final class Operations implements RedisLockOperations {
    private static final int MOST_NAMES = 10_000;

    private final Engine engine;
    private final Options defaults;

    private final BarePair barePair;

    Operations(Engine engine, BarePair barePair) {
        this.barePair = barePair;
        this.engine = engine;
        this.defaults = new Options(engine.settings);
    }

    @Override
    public RedisLock lock(String name) {
        return lock(List.of(givenKey(name)), Mode.EXCLUSIVE);
    }

    @Override
    public RedisLock lockAll(Collection<String> names) {
        Set<LockKey> keys = new TreeSet<>();
        for (String name : Checks.given("The names", names)) {
            if (keys.add(givenKey(name)) && keys.size() > MOST_NAMES) {
                throw new IllegalArgumentException("lockAll takes at most 10,000 distinct names, but was given "
                        + names.size() + "; split the work, or lock what they belong to");
            }
        }
        Assert.notEmpty(keys, "lockAll needs at least one name");
        return lock(List.copyOf(keys), Mode.EXCLUSIVE);
    }

    @Override
    public RedisLock readLock(String name) {
        return lock(List.of(givenKey(name)), Mode.READ);
    }

    @Override
    public RedisLock semaphore(String name, int permits) {
        return lock(List.of(givenKey(name)), new Mode(Checks.atLeastOne("permits", permits)));
    }

    @Override
    public Optional<LockHolder> holder(String name) {
        return holder(engine, key(name));
    }

    static Optional<LockHolder> holder(Engine engine, LockKey key) {
        return engine.call(key, () -> engine.store.holder(key))
                .map(holder -> new LockHolder(
                        holder.token(),
                        holder.kind(),
                        holder.ttl(),
                        holder.application(),
                        holder.host(),
                        holder.pid(),
                        holder.acquiredAt(),
                        holder.holders(),
                        holder.waiting() + engine.localLocks.waitingUnseen(key)));
    }

    @Override
    public boolean revoke(String name, String token) {
        return revoke(engine, key(name), token);
    }

    static boolean revoke(Engine engine, LockKey key, String token) {
        Checks.given("The token", token);
        return engine.call(key, () -> engine.store.revoke(key, token, Clock.nanos(engine.settings.ttl())));
    }

    @Override
    public Optional<Lease> currentLease(String name) {
        // An unmapped lock comes first, as its thread may have no tenant to map the name with.
        return Optional.<Lease>ofNullable(engine.scopes.current(givenKey(name)))
                .filter(lease -> !((ScopedLease) lease).isMapped())
                .or(() -> Optional.ofNullable(engine.scopes.current(key(name))));
    }

    @Override
    public boolean tryLock(String name, String requestId, Duration ttl) {
        return barePair.tryLock(key(name), Checks.text("requestId", requestId), Clock.nanos(Checks.ttl("ttl", ttl)));
    }

    @Override
    public boolean renew(String name, String requestId, Duration ttl) {
        return barePair.renew(key(name), Checks.text("requestId", requestId), Clock.nanos(Checks.ttl("ttl", ttl)));
    }

    @Override
    public boolean unlock(String name, String requestId) {
        return barePair.unlock(key(name), Checks.text("requestId", requestId));
    }

    /** Its names are mapped each time it is taken, as it may be kept in a field. */
    private RedisLock lock(List<LockKey> keys, Mode mode) {
        return new DefaultRedisLock(engine, LockNames.given(keys), mode, defaults);
    }

    private LockKey key(String name) {
        return new LockKey(engine.settings.keyPrefix(), LockNames.map(engine.nameMapper, Checks.name(name)));
    }

    private LockKey givenKey(String name) {
        return new LockKey(engine.settings.keyPrefix(), Checks.name(name));
    }
}
