package io.github.redislock.deployment;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What real deployments do to connections, on every driver that has sockets of its own or can tell them apart. */
class LinkContractTest {

    abstract static class Contract extends Deployment implements NetworkContract, ReplicaContract {

        private final Client client;

        Contract(Client client) {
            this.client = client;
        }

        @Override
        public Client client() {
            return client;
        }
    }

    @Nested
    class Lettuce extends Contract implements LifeCycleContract, StaleViewContract {
        Lettuce() {
            super(Client.LETTUCE);
        }
    }

    @Nested
    @Tag("wide")
    class Jedis extends Contract implements LifeCycleContract, StaleViewContract {
        Jedis() {
            super(Client.JEDIS);
        }
    }

    @Nested
    @Tag("wide")
    class Redisson extends Contract implements StaleViewContract {
        Redisson() {
            super(Client.REDISSON);
        }
    }

    @Nested
    @Tag("wide")
    class WrappedLettuce extends Contract implements LifeCycleContract, StaleViewContract {
        WrappedLettuce() {
            super(Client.WRAPPED_LETTUCE);
        }
    }

    @Nested
    @Tag("wide")
    class WrappedJedis extends Contract implements LifeCycleContract, StaleViewContract {
        WrappedJedis() {
            super(Client.WRAPPED_JEDIS);
        }
    }
}
