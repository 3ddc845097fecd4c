package io.github.redislock.test;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.front.Engine;
import java.util.List;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * A template for tests that keeps its locks in memory. A test can use it to simulate other instances, lost locks and
 * outages. It runs the real engine, so threads exclude each other, leases are renewed and transactions hold their locks
 * as they do on Redis. Give names without the key prefix.
 *
 * <p>With a {@link LockNameMapper}, a simulation affects two names: the name as given, and the name as it is mapped on
 * the calling thread. This class cannot know whether the lock uses the mapper.
 */
public final class InMemoryRedisLocks extends RedisLockTemplate {
    private final MemoryStore store;
    private final Engine engine;
    private volatile LockNameMapper mapper = name -> name;

    /** Creates a test double with the default settings. */
    public InMemoryRedisLocks() {
        this(RedisLockSettings.defaults());
    }

    /**
     * Creates a test double with these settings. {@link RedisLockSettings#maxTurn()} is always zero, so that
     * {@link #taken()} records every lease.
     */
    public InMemoryRedisLocks(RedisLockSettings settings) {
        this(NoRedis.with(settings));
    }

    private InMemoryRedisLocks(NoRedis memory) {
        super(memory);
        this.store = memory.store();
        this.engine = memory.engine();
    }

    @Override
    @Autowired(required = false)
    public void setNameMapper(LockNameMapper mapper) {
        super.setNameMapper(mapper);
        this.mapper = mapper;
    }

    /**
     * Simulates another instance that holds the lock until {@link #releaseElsewhere}. Callers wait for as long as they
     * would on Redis. An open lease on the name is lost.
     */
    public void holdElsewhere(String name) {
        spellings(name).forEach(store::holdElsewhere);
        lose(name);
    }

    /** Ends {@link #holdElsewhere}, and wakes the next waiter. */
    public void releaseElsewhere(String name) {
        spellings(name).forEach(store::releaseElsewhere);
    }

    /** Makes the open leases on this name lose their lock now, and frees the lock. */
    public void lose(String name) {
        for (String spelling : spellings(name)) {
            store.delete(spelling);
            engine.lose(spelling, "the test says so");
        }
    }

    /** Makes the next lease on this name find at its release that the lock was lost. Its work runs normally. */
    public void loseNext(String name) {
        spellings(name).forEach(store::loseNext);
    }

    /**
     * Starts or ends a simulated outage. During it, calls fail at once with {@code LockUnavailableException}, and
     * leases are not renewed.
     */
    public void unavailable(boolean unavailable) {
        store.unavailable(unavailable);
    }

    /** The mapped names of the locks that were taken, in order, with one entry each time. Re-entries are not listed. */
    public List<String> taken() {
        return store.taken();
    }

    /** Ends all simulations, makes the open leases lose their locks, and clears {@link #taken()}. */
    public void reset() {
        store.reset().forEach(name -> engine.lose(name, "the test double was reset"));
        store.wakeWaiters();
    }

    private List<String> spellings(String name) {
        Checks.name(name);
        try {
            return List.of(name, mapper.map(name));
        } catch (RuntimeException noTenant) {
            return List.of(name);
        }
    }
}
