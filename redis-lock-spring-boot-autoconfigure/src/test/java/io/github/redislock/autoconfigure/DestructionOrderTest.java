package io.github.redislock.autoconfigure;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.RedisServer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class DestructionOrderTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    static Stream<Named<Supplier<ExecutorConfigurationSupport>>> pools() {
        return Stream.of(
                Named.of("executor", ThreadPoolTaskExecutor::new), Named.of("scheduler", ThreadPoolTaskScheduler::new));
    }

    /** The pool is created before the template, so Spring would destroy it after. */
    @ParameterizedTest
    @MethodSource("pools")
    void aTaskThatDrainsAtDestroyKeepsItsLock(Supplier<ExecutorConfigurationSupport> kind) {
        ExecutorConfigurationSupport pool = kind.get();
        pool.setWaitForTasksToCompleteOnShutdown(true);
        pool.setAwaitTerminationSeconds(60);
        CountDownLatch holding = new CountDownLatch(1);
        CompletableFuture<Boolean> heldThroughout = new CompletableFuture<>();

        Applications.on(REDIS.port())
                .withPropertyValues("redis-lock.ttl=2s", "redis-lock.shutdown-timeout=0")
                .withBean(ExecutorConfigurationSupport.class, () -> pool)
                .run(context -> {
                    RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
                    heldThroughout.completeAsync(
                            () -> locks.execute("job", lease -> {
                                holding.countDown();
                                await().atMost(ofSeconds(60)).until(() -> isShutDown(pool));
                                awaitRenewal();
                                return lease.isHeld();
                            }),
                            (Executor) pool);
                    await().atMost(ofSeconds(60)).until(() -> holding.getCount() == 0);
                });

        assertThat(heldThroughout).isCompletedWithValue(true);
        assertThat(REDIS.command("EXISTS", "lock:job")).isEqualTo(0L);
    }

    @Test
    void anExecutorThatTheConnectionFactoryNeedsOutlivesTheTemplate() {
        Applications.on(REDIS.port())
                .withBean("needed", ThreadPoolTaskExecutor.class)
                .withBean("other", ThreadPoolTaskExecutor.class)
                .withBean(
                        RedisConnectionFactory.class,
                        () -> new LettuceConnectionFactory(RedisServer.HOST, REDIS.port()),
                        bean -> bean.setDependsOn("needed"))
                .run(context -> {
                    context.getBean(DestructionOrder.class).onApplicationEvent(new ContextClosedEvent(context));

                    assertThat(context.getBeanFactory().getDependentBeans("redisLockTemplate"))
                            .contains("other")
                            .doesNotContain("needed");
                });
    }

    private static boolean isShutDown(ExecutorConfigurationSupport pool) {
        return pool instanceof ThreadPoolTaskExecutor executor
                ? executor.getThreadPoolExecutor().isShutdown()
                : ((ThreadPoolTaskScheduler) pool).getScheduledExecutor().isShutdown();
    }

    /** Only a renewal makes the key's ttl rise. */
    private static void awaitRenewal() {
        long[] last = {Long.MAX_VALUE};
        await().atMost(ofSeconds(20)).until(() -> {
            long before = last[0];
            last[0] = (Long) REDIS.command("PTTL", "lock:job");
            return last[0] > before;
        });
    }
}
