package io.github.redislock.benchmarks;

import java.util.List;
import java.util.UUID;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.util.Assert;

/** The lock that people write by hand. */
record LoopClient(StringRedisTemplate redis) implements Client {

    private static final String PREFIX = "loop:";
    private static final RedisScript<Boolean> RELEASE = RedisScript.of(
            "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0",
            Boolean.class);

    LoopClient(Address address) {
        this(new StringRedisTemplate(address.lettuce()));
    }

    @Override
    public void hold(Request request, Runnable work) throws InterruptedException {
        String key = PREFIX + request.name();
        String token = UUID.randomUUID().toString();
        while (!take(key, token)) {
            Thread.sleep(POLL.toMillis());
        }
        work.run();
        Assert.state(Boolean.TRUE.equals(redis.execute(RELEASE, List.of(key), token)), "The lock was lost");
    }

    @Override
    public boolean tryAcquire(String name) {
        return take(PREFIX + name, UUID.randomUUID().toString());
    }

    private boolean take(String key, String token) {
        return Boolean.TRUE.equals(redis.opsForValue().setIfAbsent(key, token, TTL));
    }
}
