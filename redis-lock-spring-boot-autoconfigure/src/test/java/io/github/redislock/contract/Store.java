package io.github.redislock.contract;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Redis as code that knows nothing of this library sees it, on any topology. */
public class Store {

    private final StringRedisTemplate redis;

    public Store(RedisConnectionFactory factory) {
        redis = new StringRedisTemplate(factory);
    }

    public String get(String key) {
        return redis.opsForValue().get(key);
    }

    public long pttl(String key) {
        return redis.getExpire(key, TimeUnit.MILLISECONDS);
    }

    /** The keys with this start. Bytes that are not UTF-8 come back as U+FFFD. */
    public Set<String> keys(String prefix) {
        return redis.keys(prefix + "*");
    }

    /** Takes a lock as hand-written code does. */
    public boolean setIfAbsent(String key, String value, Duration ttl) {
        return redis.opsForValue().setIfAbsent(key, value, ttl);
    }

    /** Writes a key that never expires. */
    public void set(String key, String value) {
        redis.opsForValue().set(key, value);
    }

    public void putHash(String key, Map<String, String> fields) {
        redis.opsForHash().putAll(key, fields);
    }

    public Map<Object, Object> hash(String key) {
        return redis.opsForHash().entries(key);
    }

    public void delete(String key) {
        redis.delete(key);
    }
}
