package io.github.redislock.cache;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.internal.Checks;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/**
 * Makes {@code @Cacheable(sync = true)} load a missing key on one instance, while callers on all instances wait for
 * that value. A hit takes no lock. The instances must share the cache, as they do with a {@code RedisCacheManager}.
 */
public final class LockingCacheManager implements CacheManager, InitializingBean {
    private final CacheManager caches;
    private final RedisLockOperations locks;

    /** Wraps a cache manager, which need not be a bean itself. */
    public LockingCacheManager(CacheManager caches, RedisLockOperations locks) {
        this.caches = Checks.given("The cache manager", caches);
        this.locks = Checks.given("The locks", locks);
    }

    /** Initializes the wrapped manager. Without that, it would ignore the configuration of its named caches. */
    @Override
    public void afterPropertiesSet() throws Exception {
        if (caches instanceof InitializingBean initializing) {
            initializing.afterPropertiesSet();
        }
    }

    @Override
    public @Nullable Cache getCache(String name) {
        Cache cache = caches.getCache(name);
        return cache == null ? null : new LockingCache(cache, locks);
    }

    @Override
    public Collection<String> getCacheNames() {
        return caches.getCacheNames();
    }
}
