package io.github.redislock.test;

import io.github.redislock.LockNameMapper;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.front.Engine;
import java.util.List;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * A template that runs the real engine on memory, and lets a test play the rest of the world. Threads exclude each other,
 * leases are renewed and transactions hold their locks as they do on Redis. Names are given without the key prefix.
 *
 * <p>With a {@link LockNameMapper}, a call that plays a name affects both that name and what the mapper makes of it on the
 * calling thread. The double cannot know whether the lock is mapped.
 */
public final class InMemoryRedisLocks extends RedisLockTemplate {
    private final MemoryStore store;
    private final Engine engine;
    private volatile LockNameMapper mapper = name -> name;

    /** Creates a double with the default settings. */
    public InMemoryRedisLocks() {
        this(RedisLockSettings.defaults());
    }

    /** Creates a double with these settings, but for turns: every lease goes to the store, to be recorded. */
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
     * Plays another instance that holds the name until {@link #releaseElsewhere}. Callers wait for as long as they would on
     * Redis. A lease that is open on the name is lost.
     */
    public void holdElsewhere(String name) {
        spellings(name).forEach(store::holdElsewhere);
        lose(name);
    }

    /** Ends {@link #holdElsewhere}, and wakes the next waiter. */
    public void releaseElsewhere(String name) {
        spellings(name).forEach(store::releaseElsewhere);
    }

    /** Makes the open leases of the name lost now, and frees it. */
    public void lose(String name) {
        for (String spelling : spellings(name)) {
            store.delete(spelling);
            engine.lose(spelling, "the test says so");
        }
    }

    /** Lets the next lease of the name do its work, and then find at its release that it was lost. */
    public void loseNext(String name) {
        spellings(name).forEach(store::loseNext);
    }

    /** While true, calls fail with {@code LockUnavailableException} without waiting, and leases are not renewed. */
    public void unavailable(boolean unavailable) {
        store.unavailable(unavailable);
    }

    /** The mapped names that have been taken, in order, once for each time; re-entries aside. */
    public List<String> taken() {
        return store.taken();
    }

    /** Ends all that the test has played, loses the leases that are open, and forgets what was taken. */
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
