package io.github.redislock.guarantees;

import static io.github.redislock.contract.Waits.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Resources;
import io.github.redislock.deployment.Client;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** A Redis for each test, which it may break, and instances that reach it directly or over a faulty link. */
abstract class OwnServer {

    static final String NAME = "n";
    static final String KEY = "lock:n";

    /** What a busy machine may add to a deadline. */
    static final Duration SLACK = ofSeconds(2);

    private static final String COUNT_UNSUBSCRIBED_WAITERS = """
            local count = 0
            for _, key in ipairs(redis.call('KEYS', '*')) do
              for _, place in ipairs(redis.call('TYPE', key).ok == 'hash' and redis.call('HVALS', key) or {}) do
                if string.match(place, '^%d+ %S+ %d+ 0%d%d1') then count = count + 1 end
              end
            end
            return count""";

    final Resources resources = new Resources();
    final RedisServer redis = resources.add(RedisServer.start());
    final Proxy link = resources.add(Proxy.to(redis.port()));

    @AfterEach
    final void endEverything() {
        resources.close();
    }

    /** Default settings, but that a lease which a test abandons does not hold up its end. */
    static RedisLockSettings.Builder settings() {
        return RedisLockSettings.builder().shutdownTimeout(Duration.ZERO);
    }

    final RedisLockTemplate direct() {
        return direct(settings());
    }

    final RedisLockTemplate direct(RedisLockSettings.Builder settings) {
        return warm(cold(redis.port(), settings));
    }

    final RedisLockTemplate overLink() {
        return overLink(settings());
    }

    final RedisLockTemplate overLink(RedisLockSettings.Builder settings) {
        return warm(cold(link.port(), settings));
    }

    /** An instance that has not been used yet. */
    final RedisLockTemplate cold(int port, RedisLockSettings.Builder settings) {
        return resources.add(new RedisLockTemplate(factory(port), settings.build()));
    }

    final RedisConnectionFactory factory(int port) {
        return resources.add(client().to(port));
    }

    final Client client() {
        return this instanceof OnJedis ? Client.JEDIS : Client.LETTUCE;
    }

    static RedisLockTemplate warm(RedisLockTemplate locks) {
        locks.lock("warm-up").waitUpTo(ofMinutes(1)).run(lease -> {});
        return locks;
    }

    final String value() {
        return (String) redis.command("GET", KEY);
    }

    final long pttl(String key) {
        return (Long) redis.command("PTTL", key);
    }

    final long keyCount() {
        return (Long) redis.command("DBSIZE");
    }

    final void awaitNoKeys() {
        eventually(() -> assertThat((List<?>) redis.command("KEYS", "*")).isEmpty());
    }

    /** Also waits until they can be woken. Redis hands nothing to a new instance that has not subscribed yet. */
    final void awaitQueued(RedisLockTemplate observer, int waiters) {
        eventually(
                () -> assertThat(observer.holder(NAME).orElseThrow().waiting()).isEqualTo(waiters));
        eventually(() -> assertThat(redis.command("EVAL", COUNT_UNSUBSCRIBED_WAITERS, "0"))
                .isEqualTo(0L));
    }

    /** How often the server has run these commands, in scripts too. */
    final long calls(String... commands) {
        return Stream.of(commands)
                .map(command -> redis.info("cmdstat_" + command))
                .filter(stat -> !stat.isEmpty())
                .mapToLong(stat -> Long.parseLong(stat.substring("calls=".length(), stat.indexOf(','))))
                .sum();
    }

    final long scriptCalls() {
        return calls("evalsha", "eval");
    }

    /** Marks a subclass whose instances use Jedis. */
    interface OnJedis {}
}
