package io.github.redislock.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.util.DigestUtils;
import org.springframework.util.ObjectUtils;

/**
 * A cache that loads missing values under a lock. It calls the loading methods of the wrapped cache, which look for the
 * value again and store it before they return. A {@code put} is not enough, because it may be asynchronous or wait for
 * a commit.
 */
record LockingCache(Cache cache, RedisLockOperations locks) implements Cache {

    /**
     * How often a waiting caller looks at the cache again, which also lets it notice an outage. Callers wait for as
     * long as the load takes.
     */
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);

    private static final int LONGEST_KEY = 512;

    @Override
    @SuppressWarnings("unchecked")
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        ValueWrapper value = cache.get(key);
        while (value == null) {
            value = loadIfFree(key, loader);
        }
        return (T) value.get();
    }

    private @Nullable ValueWrapper loadIfFree(Object key, Callable<?> loader) {
        AtomicReference<@Nullable ValueWrapper> loaded = new AtomicReference<>();
        try {
            return lockOf(key).tryRun(lease -> loaded.set(new SimpleValueWrapper(cache.get(key, loader))))
                    ? loaded.get()
                    : cache.get(key);
        } catch (LockLostException e) {
            if (loaded.get() == null) {
                throw e;
            }
            // Another instance may have loaded it too, but the value is good.
            return loaded.get();
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        CompletableFuture<?> lookup = cache.retrieve(key);
        if (lookup == null) {
            return loadAsync(key, loader);
        }
        return lookup.thenCompose(found -> found == null
                ? loadAsync(key, loader)
                : CompletableFuture.completedFuture((T) (found instanceof ValueWrapper value ? value.get() : found)));
    }

    private <T> CompletableFuture<T> loadAsync(Object key, Supplier<CompletableFuture<T>> loader) {
        AtomicReference<@Nullable CompletableFuture<T>> load = new AtomicReference<>();
        return lockOf(key)
                .<T>executeAsync(lease -> {
                    CompletableFuture<T> started = cache.retrieve(key, loader);
                    load.set(started);
                    return started;
                })
                .exceptionallyCompose(failure -> {
                    CompletableFuture<T> started = load.get();
                    if (started != null) {
                        return started;
                    }
                    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                    return cause instanceof LockBusyException busy
                                    && busy.lockName().equals(lockName(key))
                            ? retrieve(key, loader)
                            : CompletableFuture.failedFuture(failure);
                });
    }

    /**
     * Takes all the permits of a semaphore instead of the exclusive lock, because loading a value changes no data. It
     * must not refresh entities, use the commit guard or be held until a commit. The name is not mapped, because
     * tenants that use the same key share the cache entry.
     */
    private RedisLock lockOf(Object key) {
        return locks.semaphore(lockName(key), 2)
                .weight(2)
                .group("cache:" + cache.getName())
                .unmapped()
                .waitUpTo(LOOK_AGAIN)
                .interruptOnLoss(false);
    }

    private String lockName(Object key) {
        byte[] text = ObjectUtils.nullSafeToString(key).getBytes(UTF_8);
        return "cache:" + cache.getName() + ':'
                + (text.length > LONGEST_KEY ? DigestUtils.md5DigestAsHex(text) : new String(text, UTF_8));
    }

    @Override
    public String getName() {
        return cache.getName();
    }

    @Override
    public Object getNativeCache() {
        return cache.getNativeCache();
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return cache.get(key);
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return cache.get(key, type);
    }

    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        return cache.retrieve(key);
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        cache.put(key, value);
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        return cache.putIfAbsent(key, value);
    }

    @Override
    public void evict(Object key) {
        cache.evict(key);
    }

    @Override
    public boolean evictIfPresent(Object key) {
        return cache.evictIfPresent(key);
    }

    @Override
    public void clear() {
        cache.clear();
    }

    @Override
    public boolean invalidate() {
        return cache.invalidate();
    }
}
