package io.github.redislock.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Waits;
import io.github.redislock.fixtures.RedisServer;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** What a part of the link contract needs of the test that runs it. */
interface OnOneClient {

    Client client();

    <T> T managed(T resource);

    RedisLockTemplate connected(RedisConnectionFactory factory);

    RedisLockTemplate template(RedisConnectionFactory factory, RedisLockSettings.Builder settings);

    default RedisLockTemplate connected(int port) {
        return connected(managed(client().to(port)));
    }

    /** Fails unless this server has the lock's key while it is held. */
    default void assertLocksOn(RedisServer server, RedisLockTemplate locks, String name) {
        locks.lock(name)
                .waitUpTo(Waits.PATIENCE)
                .run(lease -> assertThat(server.command("GET", "lock:" + name)).isNotNull());
    }
}
