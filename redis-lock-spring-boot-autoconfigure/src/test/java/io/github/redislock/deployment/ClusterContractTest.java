package io.github.redislock.deployment;

import io.github.redislock.contract.LockContract;
import io.github.redislock.fixtures.RedisCluster;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The contract on three primaries, each with a replica that acknowledges. */
class ClusterContractTest {

    abstract static class OnCluster extends LockContract {
        private final RedisCluster cluster = managed(RedisCluster.start());
        private final Client client;

        OnCluster(Client client) {
            this.client = client;
        }

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(client.to(cluster));
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(cluster));
        }
    }

    @Nested
    class Lettuce extends OnCluster {
        Lettuce() {
            super(Client.LETTUCE);
        }
    }

    @Nested
    @Tag("wide")
    class Jedis extends OnCluster {
        Jedis() {
            super(Client.JEDIS);
        }
    }

    @Nested
    @Tag("wide")
    class Redisson extends OnCluster {
        Redisson() {
            super(Client.REDISSON);
        }
    }
}
