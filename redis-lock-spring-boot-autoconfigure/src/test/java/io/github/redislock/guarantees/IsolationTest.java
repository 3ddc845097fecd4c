package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.Applications;
import io.github.redislock.contract.Scenario;
import io.github.redislock.deployment.Client;
import io.github.redislock.internal.front.Engine;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisConnectionUtils;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** What the application does with its connection factory does not reach the lock, nor the other way round. */
class IsolationTest extends OwnServer {

    private final RedisConnectionFactory factory = factory(redis.port());
    private final RedisLockTemplate locks =
            warm(resources.add(new RedisLockTemplate(factory, settings().build())));
    private final StringRedisTemplate application = new StringRedisTemplate(factory);

    @Scenario
    void lockAnswersAtOnceInsideTheApplicationsMulti() {
        application.setEnableTransactionSupport(true);
        RedisConnectionUtils.bindConnection(factory);
        try {
            application.multi();
            application.opsForValue().set("queued", "1");
            assertRealAnswers();
            assertThat(application.exec()).hasSize(1);
        } finally {
            RedisConnectionUtils.unbindConnection(factory);
        }
        assertThat(redis.command("KEYS", "*")).isEqualTo(List.of("queued"));
    }

    @Scenario
    void lockAnswersAtOnceInsideTheApplicationsPipeline() {
        List<Object> replies = application.executePipelined(new SessionCallback<Object>() {
            @Override
            public <K, V> Object execute(RedisOperations<K, V> operations) {
                application.opsForValue().set("queued", "1");
                assertRealAnswers();
                return null;
            }
        });
        assertThat(replies).hasSize(1);
    }

    @Scenario
    @SuppressWarnings("unchecked")
    void slowCommandOnTheApplicationsSharedConnectionDelaysNoLock() {
        assumeTrue(client() == Client.LETTUCE, "Jedis shares no connection");
        var shared =
                (RedisAsyncCommands<byte[], byte[]>) factory.getConnection().getNativeConnection();
        Future<?> blocked = shared.blpop(0, "never".getBytes(UTF_8));
        until("the connection is blocked", () -> redis.info("blocked_clients").equals("1"));
        assertRealAnswers();
        assertThat(blocked).isNotDone();
    }

    @Scenario
    void applicationsFactoryOutlivesTheTemplate() {
        application.opsForValue().set("data", "1");
        locks.close();
        assertThat(application.opsForValue().get("data")).isEqualTo("1");
        assertThat(application.executePipelined((RedisCallback<?>)
                        connection -> connection.keyCommands().exists("data".getBytes(UTF_8))))
                .containsExactly(true);
    }

    @Scenario
    void callbacksThatBlockStallNeitherRenewalNorOtherCalls() throws Exception {
        CompletableFuture<Object> gate = new CompletableFuture<>();
        Set<String> blockedThreads = ConcurrentHashMap.newKeySet();
        AtomicInteger blocked = new AtomicInteger();
        Runnable block = () -> {
            blockedThreads.add(Thread.currentThread().getName());
            blocked.incrementAndGet();
            gate.join();
        };
        Lease renewed = locks.lock("renewed").ttl(SHORT_TTL).acquire();
        Lease lost = locks.lock("lost").ttl(SHORT_TTL).acquire();
        lost.onLost(block);
        redis.command("DEL", "lock:lost");
        redis.command("SET", "lock:busy", "by hand");
        try {
            List<Future<?>> unused = List.of(
                    locks.lock("a").executeAsync(lease -> CompletableFuture.runAsync(block, Runnable::run)),
                    locks.lock("busy").waitUpTo(ofSeconds(1)).acquireAsync().whenComplete((lease, busy) -> block.run()),
                    locks.lock("lost").acquireAsync().thenRun(block),
                    locks.lock("b")
                            .executeAsync(lease -> new CompletableFuture<>().completeOnTimeout(1, 1, TimeUnit.SECONDS))
                            .thenRun(block));
            until("every callback blocks", () -> blocked.get() == 5);
            throughout(
                    SHORT_TTL.plus(MOMENT), () -> assertThat(renewed.isHeld()).isTrue());
            assertRealAnswers();
            result(locks.lock(NAME).acquireAsync()).close();
            assertThat(blockedThreads).hasSize(5).noneMatch(name -> name.matches("(?i).*(lettuce|EventLoop).*"));
        } finally {
            gate.complete(null);
        }
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lost::close);
    }

    @Scenario
    void asyncCallEndsInTimeThoughManyCallbacksBlock() throws Exception {
        Semaphore gate = new Semaphore(0);
        List<CompletableFuture<Integer>> work = IntStream.range(0, 100)
                .mapToObj(i -> locks.lock(NAME + i).executeAsync(lease -> {
                    gate.acquireUninterruptibly();
                    return completedFuture(i);
                }))
                .toList();
        try {
            until("every callback blocks", () -> gate.getQueueLength() == work.size());
            assertThat(failure(locks.lock(NAME + 0).waitUpTo(Duration.ZERO).acquireAsync()))
                    .isInstanceOf(LockBusyException.class);
        } finally {
            gate.release(work.size());
        }
    }

    @Scenario
    void asyncCallbacksThatWaitForALockDoNotStallItsAsyncHolder() throws Exception {
        Lease first = locks.acquire("shared");
        Future<String> ahead = locks.lock("shared").executeAsync(lease -> completedFuture("ahead"));
        List<CompletableFuture<Integer>> behind = IntStream.range(0, 100)
                .mapToObj(i -> locks.lock(NAME + i)
                        .executeAsync(outer -> completedFuture(locks.execute("shared", inner -> i))))
                .toList();
        until("every callback waits", () -> Engine.monitorOf(locks).waiters() == behind.size() + 1);
        first.close();
        result(ahead);
        for (Future<Integer> work : behind) {
            result(work);
        }
    }

    @Scenario
    void applicationsSerializersDoNotChangeTheLocksBytes() {
        RedisSerializer<String> prefixing = new StringRedisSerializer() {
            @Override
            public byte[] serialize(String text) {
                return super.serialize("tenant:" + text);
            }
        };
        for (RedisSerializer<?> serializer : List.of(RedisSerializer.java(), RedisSerializer.json(), prefixing)) {
            StringRedisTemplate custom = new StringRedisTemplate(factory);
            custom.setKeySerializer(serializer);
            custom.setValueSerializer(serializer);
            Applications.on(redis.port())
                    .withBean("redisTemplate", RedisTemplate.class, () -> custom)
                    .withBean("stringRedisTemplate", StringRedisTemplate.class, () -> custom)
                    .run(context -> {
                        context.getBean(RedisLockTemplate.class)
                                .run(NAME, lease -> assertThat(value()).matches("[0-9a-f-]{36}\\|.*"));
                        assertThat(keyCount()).isZero();
                    });
        }
    }

    private void assertRealAnswers() {
        locks.run(NAME, lease -> assertThat(value()).isNotNull());
        assertThat(value()).isNull();
        assertThat(locks.tryLock(NAME, "id", PATIENCE)).isTrue();
        assertThat(locks.holder(NAME).orElseThrow().token()).isEqualTo("id");
        assertThat(locks.unlock(NAME, "id")).isTrue();
    }
}
