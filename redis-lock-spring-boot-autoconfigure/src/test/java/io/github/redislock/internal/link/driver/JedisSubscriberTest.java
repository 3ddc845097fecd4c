package io.github.redislock.internal.link.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Connection;

class JedisSubscriberTest {
    @Test
    void oneThatIsClosedJustBeforeItSubscribesDoesNotStayConnected() {
        try (RedisServer redis = RedisServer.start();
                Connection connection = new Connection(RedisServer.HOST, redis.port())) {
            connection.connect();
            JedisSubscriber subscriber = new JedisSubscriber(connection, message -> {}, connection::disconnect);
            subscriber.close();

            CompletableFuture<Void> reading = CompletableFuture.runAsync(
                    () -> subscriber.send(List.of(new Command("SUBSCRIBE", "grants".getBytes(UTF_8)))));

            assertThat(reading).succeedsWithin(Duration.ofSeconds(20));
            assertThat(connection.isConnected()).isFalse();
        }
    }
}
