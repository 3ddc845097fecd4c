package io.github.redislock.contract;

import io.github.redislock.fixtures.RedisServer;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class StandaloneLettuceContractTest extends LockContract {

    private final RedisServer redis = managed(RedisServer.start());

    @Override
    protected RedisConnectionFactory connectionFactory() {
        return managed(new LettuceConnectionFactory("127.0.0.1", redis.port()));
    }
}
