package io.github.redislock.internal.link;

import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.ReplicaAck;
import io.github.redislock.contract.Resources;
import io.github.redislock.contract.Waits;
import io.github.redislock.deployment.Client;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.internal.time.Futures;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.script.RedisScript;

/** How calls travel, on every driver. */
@ExtendWith(OutputCaptureExtension.class)
class TransportTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Call.Script COUNT =
            new Call.Script(RedisScript.of("return {redis.call('INCR', KEYS[1]), ARGV[1]}", List.class));

    @AutoClose
    private final Resources resources = new Resources();

    private final RedisServer redis = resources.add(RedisServer.start());
    private final Proxy proxy = resources.add(Proxy.to(redis.port()));

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource
    @interface EachClient {}

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(mode = EXCLUDE, names = "UNKNOWN")
    @interface EachKnownClient {}

    @EachClient
    void carriesBytesAsTheyAreAndReloadsAFlushedScript(Client client) throws Exception {
        Link link = link(client);
        byte[] key = {'k', (byte) 0xFF, 0};
        assertThat(result(link.send(Call.setIfAbsent(key, key, MINUTE).mayBlock(true))))
                .containsExactly(1L);
        assertThat(result(link.send(Call.setIfAbsent(key, key, MINUTE)))).containsExactly(0L);
        assertThat((byte[]) redis.binaryCommand("GET", key)).isEqualTo(key);
        assertThat((Long) redis.binaryCommand("PTTL", key)).isBetween(1L, MINUTE.toMillis());
        redis.command("SCRIPT", "FLUSH");
        assertThat(result(link.send(new Call(COUNT, new byte[][] {bytes("n")}, key))))
                .containsExactly(1L, key);
    }

    @EachKnownClient
    void anErrorFailsItsOwnCallAlone(Client client) throws Exception {
        Link link = link(client);
        redis.command("SET", "text", "not a number");
        proxy.delay(Duration.ofMillis(50));
        var calls = List.of(link.send(count("n")), link.send(count("text")), link.send(count("n")));
        assertThat(failure(calls.get(1))).hasStackTraceContaining("not an integer");
        assertThat(result(calls.get(2)).get(0)).isEqualTo(2L);
    }

    @EachKnownClient
    void aCommandWhoseReplyIsLostIsNotSentAgain(Client client) throws Exception {
        Link link = link(client);
        proxy.holdReplies();
        var lost = link.send(count("n"));
        until("the script has run", () -> "1".equals(redis.command("GET", "n")));
        proxy.cut();
        proxy.resume();
        assertThat(failure(lost)).isNotInstanceOf(NotSentException.class);
        awaitAnswer(link);
        assertThat(redis.command("GET", "n")).isEqualTo("1");
    }

    @EachKnownClient
    void aBurstSharesRoundTrips(Client client) throws Exception {
        Link link = link(client, settings().commandTimeout(Waits.PATIENCE));
        // One at a time, these would take 100 seconds.
        proxy.delay(Duration.ofMillis(10));
        var calls =
                IntStream.range(0, 10_000).mapToObj(i -> link.send(count("n"))).toList();
        result(CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)));
        assertThat(redis.command("GET", "n")).isEqualTo("10000");
    }

    @EachKnownClient
    void whileRedisIsSlowUrgentCallsGoFirstAndUnwantedOnesNotAtAll(Client client) throws Exception {
        Link link = link(client, settings().commandTimeout(MINUTE));
        proxy.holdReplies();
        var ordinary =
                IntStream.range(0, 2000).mapToObj(i -> link.send(count("n"))).toList();
        AtomicBoolean wanted = new AtomicBoolean(true);
        var unwanted = link.send(count("dropped").onlyIf(wanted::get));
        link.send(count("dropped")).cancel(false);
        wanted.set(false);

        var urgent = link.send(count("n").urgent());
        proxy.resume();

        assertThat((Long) result(urgent).get(0)).isLessThan(600);
        result(Futures.all(ordinary));
        assertThat(failure(unwanted)).isInstanceOf(NotSentException.class);
        assertThat(redis.command("GET", "dropped")).isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"LETTUCE", "JEDIS"})
    void aCallPastTheLimitFailsAtOnceUnlessItIsUrgent(Client client) throws Exception {
        Link link = link(client, settings().commandTimeout(MINUTE));
        proxy.holdReplies();
        AtomicBoolean wanted = new AtomicBoolean(true);

        var calls = IntStream.range(0, Backlog.MOST_ORDINARY + 1000)
                .mapToObj(i -> link.send(count("n").onlyIf(wanted::get)))
                .toList();
        var urgent = link.send(count("urgent").urgent());

        assertThat(calls.subList(0, Backlog.MOST_ORDINARY)).noneMatch(CompletableFuture::isDone);
        var refused = calls.stream().filter(CompletableFuture::isDone).toList();
        assertThat(refused).hasSizeGreaterThan(700);
        assertThat(failure(refused.get(0)))
                .isInstanceOf(OverloadException.class)
                .hasMessageContaining("50,000");
        wanted.set(false);
        proxy.resume();
        assertThat(result(urgent).get(0)).isEqualTo(1L);
    }

    @EachKnownClient
    void aTemplateCallWhoseReplyIsLostIsNotSentAgain(Client client) throws Exception {
        Link link = link(client);
        proxy.holdReplies();
        var lost = link.send(count("n").throughTemplate());
        until("the script has run", () -> "1".equals(redis.command("GET", "n")));

        proxy.cut();
        proxy.resume();

        assertThat(failure(lost)).isNotInstanceOf(NotSentException.class);
        awaitAnswer(link);
        assertThat(redis.command("GET", "n")).isEqualTo("1");
    }

    @Test
    void aCallThatTimedOutWaitingForAConnectionNeverRuns() throws Exception {
        RedisConnectionFactory factory = resources.add(Client.WRAPPED_JEDIS.to(proxy.port()));
        Link link = link(factory, settings().commandTimeout(Duration.ofMillis(300)));
        List<RedisConnection> taken = exhaust(factory);
        failure(link.send(count("n")));
        taken.forEach(RedisConnection::close);
        awaitAnswer(link);
        assertThat(redis.command("GET", "n")).isNull();
    }

    @Test
    void jedisWorksWhileTheApplicationsPoolIsEmpty() throws Exception {
        RedisConnectionFactory factory = resources.add(Client.JEDIS.to(proxy.port()));
        exhaust(factory).forEach(resources::add);
        assertThat(result(link(factory, settings()).send(count("n"))).get(0)).isEqualTo(1L);
    }

    @Tag("wide")
    @EachClient
    void aSilentServerCostsABoundedNumberOfThreadsAndClosingEndsThem(Client client) throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Link link = link(client, settings().commandTimeout(Duration.ofMillis(400)));
        subscribe(link);
        proxy.freeze();
        for (int round = 0; round < 3; round++) {
            var calls =
                    IntStream.range(0, 100).mapToObj(i -> link.send(count("n"))).toList();
            calls.forEach(Waits::failure);
        }
        assertThat(linkThreads(before)).hasSizeBetween(2, 16);
        var unanswered = link.send(count("n"));
        link.close();
        assertThat(unanswered).isCompletedExceptionally();
        assertThat(linkThreads(before)).isEmpty();
        proxy.resume();
    }

    @EachClient
    void theSubscriptionOutlivesItsConnection(Client client) {
        List<String> heard = subscribe(link(client));
        proxy.cut();
        until("a message arrives", () -> redis.command("PUBLISH", "channel", "news") != null && heard.contains("news"));
    }

    @Test
    void anUnknownClientWarnsOnceThatReplicasCannotAcknowledge(CapturedOutput output) throws Exception {
        resources.add(RedisServer.startReplicaOf(redis.port()));
        Link link = link(Client.UNKNOWN);
        result(link.send(count("n").acknowledgedIf(reply -> true)));
        result(link.send(count("n").acknowledgedIf(reply -> true)));
        assertThat(output).containsOnlyOnce("Replicas cannot acknowledge");
        assertThat(link.needsAcknowledgement(bytes("n"))).isFalse();
    }

    @Test
    void anUnknownClientRefusesACountOfReplicas() {
        Link link = link(Client.UNKNOWN, settings().replicaAck(ReplicaAck.of(1)));
        assertThat(failure(link.send(count("n").acknowledgedIf(reply -> true))))
                .hasMessageContaining("redis-lock.replica-ack");
        assertThat(redis.command("GET", "n")).isNull();
    }

    private Link link(Client client) {
        return link(client, settings());
    }

    private Link link(Client client, RedisLockSettings.Builder settings) {
        return link(resources.add(client.to(proxy.port())), settings);
    }

    private Link link(RedisConnectionFactory factory, RedisLockSettings.Builder settings) {
        Link link = resources.add(new RedisLink(factory, settings.build()));
        awaitAnswer(link);
        return link;
    }

    private static RedisLockSettings.Builder settings() {
        return RedisLockSettings.builder();
    }

    private static void awaitAnswer(Link link) {
        until("Redis answers", () -> result(link.send(count("other")).handle((reply, failure) -> failure == null)));
    }

    private static List<String> subscribe(Link link) {
        List<String> heard = new CopyOnWriteArrayList<>();
        link.subscribe(
                bytes("channel"), message -> heard.add(new String(message, UTF_8)), () -> heard.add("subscribed"));
        until("subscribed", () -> heard.contains("subscribed"));
        return heard;
    }

    // An open pipeline pins one of the default pool's eight connections.
    private static List<RedisConnection> exhaust(RedisConnectionFactory factory) {
        List<RedisConnection> taken = new ArrayList<>();
        while (taken.size() < 8) {
            taken.add(factory.getConnection());
            taken.get(taken.size() - 1).openPipeline();
        }
        return taken;
    }

    private static List<Thread> linkThreads(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("redis-lock-") && !before.contains(thread))
                .toList();
    }

    private static Call count(String key) {
        return new Call(COUNT, new byte[][] {bytes(key)}, bytes(""));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
