package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/** Lettuce's credentials providers, as cloud identity services use them. */
class CredentialsTest extends Deployment {

    private final RedisServer redis = managed(RedisServer.start("--requirepass", "secret"));
    private final Proxy network = managed(Proxy.to(redis.port()));
    private final AtomicInteger providers = new AtomicInteger();
    private final AtomicInteger asked = new AtomicInteger();
    private volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

    @Test
    void oneProviderServesEveryReconnect() {
        RedisConnectionFactory factory = factory();
        int ofTheApplication = providers.get();
        RedisLockTemplate locks = connected(factory);

        network.refuse(true);
        network.cut();
        until("it has tried often", () -> asked.get() > 8);
        network.refuse(false);

        locks.run("name", Lease::ensureHeld);
        assertThat(providers.get() - ofTheApplication).isOne();
    }

    @Test
    void aProviderThatBlocksHoldsUpNoSocketThatIsOpen() throws Exception {
        RedisLockTemplate locks = connected(factory());
        until("it has subscribed", () -> !redis.info("cmdstat_subscribe").isEmpty());
        Lease held = locks.lock("held").ttl(ofSeconds(2)).acquire();
        gate = new CompletableFuture<>();
        int before = asked.get();
        try {
            redis.command("CLIENT", "KILL", "TYPE", "pubsub");
            until("the provider blocks", () -> asked.get() > before);
            String pings = redis.info("cmdstat_ping");

            throughout(ofSeconds(3), () -> assertThat(held.isHeld()).isTrue());

            assertThat(redis.info("cmdstat_ping")).as("heartbeats").isNotEqualTo(pings);
        } finally {
            gate.complete(true);
        }
    }

    private RedisConnectionFactory factory() {
        RedisCredentialsProviderFactory credentials = new RedisCredentialsProviderFactory() {
            @Override
            public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration server) {
                providers.incrementAndGet();
                return RedisCredentialsProvider.from(() -> {
                    asked.incrementAndGet();
                    gate.join();
                    return RedisCredentials.just(null, "secret");
                });
            }
        };
        return managed(new LettuceConnectionFactory(
                new RedisStandaloneConfiguration(RedisServer.HOST, network.port()),
                LettuceClientConfiguration.builder()
                        .redisCredentialsProviderFactory(credentials)
                        .build()));
    }
}
