package io.github.redislock.deployment;

import io.github.redislock.contract.LockContract;
import io.github.redislock.fixtures.SentinelGroup;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The contract on a primary that sentinels name, with a replica that acknowledges. */
@Tag("wide")
class SentinelContractTest {

    abstract static class OnSentinel extends LockContract {
        private final SentinelGroup group = managed(SentinelGroup.start());
        private final Client client;

        OnSentinel(Client client) {
            this.client = client;
        }

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(client.to(group));
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(group));
        }
    }

    @Nested
    class Lettuce extends OnSentinel {
        Lettuce() {
            super(Client.LETTUCE);
        }
    }

    @Nested
    class Jedis extends OnSentinel {
        Jedis() {
            super(Client.JEDIS);
        }
    }

    @Nested
    class Redisson extends OnSentinel {
        Redisson() {
            super(Client.REDISSON);
        }
    }
}
