package io.github.redislock.deployment;

import io.github.redislock.contract.LockContract;
import io.github.redislock.fixtures.RedisServer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The contract on one server, through each factory but the plain Lettuce one. */
class ClientsContractTest {

    abstract static class OnOneServer extends LockContract {
        private final RedisServer redis = managed(RedisServer.start());
        private final Client client;

        OnOneServer(Client client) {
            this.client = client;
        }

        @Override
        protected RedisConnectionFactory connectionFactory() {
            return managed(client.to(redis.port()));
        }

        @Override
        protected RedisConnectionFactory storeFactory() {
            return managed(Client.LETTUCE.to(redis.port()));
        }
    }

    @Nested
    class Jedis extends OnOneServer {
        Jedis() {
            super(Client.JEDIS);
        }
    }

    @Nested
    @Tag("wide")
    class Redisson extends OnOneServer {
        Redisson() {
            super(Client.REDISSON);
        }
    }

    @Nested
    @Tag("wide")
    class WrappedLettuce extends OnOneServer {
        WrappedLettuce() {
            super(Client.WRAPPED_LETTUCE);
        }
    }

    @Nested
    @Tag("wide")
    class UnknownClient extends OnOneServer {
        UnknownClient() {
            super(Client.UNKNOWN);
        }
    }
}
