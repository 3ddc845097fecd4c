package io.github.redislock.guarantees;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.failure;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.since;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.redislock.Candidacy;
import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Candidate;
import io.github.redislock.contract.Scenario;
import io.github.redislock.contract.Task;
import io.github.redislock.internal.front.Engine;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** The order in which things end. */
class ShutdownTest extends OwnServer {

    private final GenericApplicationContext context = resources.add(new GenericApplicationContext());

    @Scenario
    void waitersFailAndHoldersGetTimeToFinish() throws Exception {
        RedisLockTemplate locks = bean(RedisLockSettings.builder().shutdownTimeout(ofMinutes(1)));
        Lease holder = locks.lock(NAME).ttl(SHORT_TTL).acquire();
        Future<Lease> waiter = locks.lock(NAME).waitUpTo(ofMinutes(1)).acquireAsync();
        Task<Object> javaLock = Task.start(Executors.callable(locks.lock(NAME).asJavaLock()::lock));
        until("both wait", () -> Engine.monitorOf(locks).waiters() == 2);

        Task<Object> closing = Task.start(Executors.callable(context::close));
        assertThat(failure(waiter)).isInstanceOf(LockUnavailableException.class);
        assertThat(failure(javaLock)).isInstanceOf(LockUnavailableException.class);
        throughout(SHORT_TTL.plus(MOMENT), () -> assertThat(holder.isHeld()).isTrue());
        assertThat(closing).isNotDone();
        holder.close();
        result(closing);
        assertThat(keyCount()).isZero();
    }

    @Scenario
    void lockWhoseWorkStillRunsIsLeftToExpire() {
        RedisLockTemplate locks = bean(settings().shutdownTimeout(MOMENT));
        Lease running = locks.lock(NAME).ttl(ofSeconds(3)).acquire();
        String value = value();
        context.close();
        assertThat(value()).isEqualTo(value);
        awaitNoKeys();
        assertThat(running.isHeld()).isFalse();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(running::close);
    }

    @Scenario
    void renewalAndLockingGoOnWhileAnExecutorDrains() throws Exception {
        context.registerBean(ThreadPoolTaskExecutor.class);
        RedisLockTemplate locks = bean(settings());
        Future<Boolean> work = context.getBean(ThreadPoolTaskExecutor.class)
                .submit(() -> locks.lock(NAME).ttl(SHORT_TTL).execute(lease -> {
                    Thread.sleep(SHORT_TTL.plus(MOMENT).toMillis());
                    return locks.lock("other").tryRun(Lease::ensureHeld);
                }));
        until("the work has begun", () -> value() != null);
        context.close();
        assertThat(result(work)).isTrue();
    }

    @Scenario
    void destroyCallbacksCanStillLock() {
        AtomicReference<String> seen = new AtomicReference<>();
        context.registerBean(
                "cleanUp",
                DisposableBean.class,
                () -> {
                    RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
                    return () -> locks.run(NAME, lease -> seen.set(value()));
                },
                definition -> definition.setDependsOn("locks"));
        bean(settings());
        context.close();
        assertThat(seen.get()).isNotNull();
    }

    @Scenario
    void contextThatIsStoppedAndStartedLocksAgain() {
        RedisLockTemplate locks = bean(settings());
        context.stop();
        context.start();
        locks.run(NAME, lease -> assertThat(value()).isNotNull());
    }

    @Scenario
    void closedTemplateRefusesCalls() {
        RedisLockTemplate locks = direct();
        locks.close();
        locks.close();
        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.acquire(NAME));
        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.tryAcquire(NAME));
        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.tryLock(NAME, "id", PATIENCE));
        assertThatExceptionOfType(LockUnavailableException.class).isThrownBy(() -> locks.holder(NAME));
        assertThat(failure(locks.lock(NAME).acquireAsync())).isInstanceOf(LockUnavailableException.class);
        assertThat(keyCount()).isZero();
    }

    @Scenario
    void waiterLeavesTheQueueInRedisAtShutdown() {
        RedisLockTemplate holder = direct();
        RedisLockTemplate leaving = direct(RedisLockSettings.builder());
        try (Lease held = holder.acquire(NAME)) {
            Future<Lease> waiter = leaving.lock(NAME).acquireAsync();
            awaitQueued(holder, 1);
            leaving.close();
            assertThat(failure(waiter)).isInstanceOf(LockUnavailableException.class);
        }
        assertThat(keyCount()).isZero();
    }

    @Scenario
    void holdAtLeastOutlivesTheTemplate() {
        RedisLockTemplate locks = bean(settings());
        locks.lock(NAME).holdAtLeast(ofMinutes(10)).run(lease -> {});
        context.close();
        assertThat(pttl(KEY)).isGreaterThan(500_000);
    }

    @Scenario
    void leaderResignsSoThatItsSuccessorTakesOverAtOnce() {
        List<String> history = new CopyOnWriteArrayList<>();
        RedisLockTemplate other = direct();
        Candidacy first = bean(RedisLockSettings.builder().shutdownTimeout(ofMinutes(1)))
                .lock(NAME)
                .elect(new Candidate("a", history));
        until("a leads", first::isLeader);
        try (Candidacy second = other.lock(NAME).elect(new Candidate("b", history))) {
            long start = System.nanoTime();
            context.close();
            eventually(() -> assertThat(history).containsExactly("a elected", "a deposed", "b elected"));
            assertThat(since(start)).isLessThan(PATIENCE);
        }
    }

    @Scenario
    void shutdownDoesNotHangOnAFrozenRedis() throws Exception {
        RedisLockTemplate locks = direct(settings().shutdownTimeout(MOMENT));
        Lease held = locks.acquire(NAME);
        redis.freeze();
        Future<Lease> waiter = locks.lock("other").acquireAsync();
        result(Task.start(Executors.callable(locks::close)));
        assertThat(failure(waiter)).isInstanceOf(LockUnavailableException.class);
        assertThat(held.isHeld()).isFalse();
    }

    @Scenario
    void callerThatAwaitsItsTokenFailsAtShutdown() {
        RedisLockTemplate locks = overLink(settings().maxTurn(ofSeconds(5)));
        Lease first = locks.acquire(NAME);
        Future<Lease> second = locks.lock(NAME).fenced().acquireAsync();
        link.freeze();
        first.close();
        locks.close();
        assertThat(failure(second)).isInstanceOf(LockUnavailableException.class);
    }

    private RedisLockTemplate bean(RedisLockSettings.Builder settings) {
        context.registerBean(RedisConnectionFactory.class, () -> client().to(redis.port()));
        context.registerBean(
                "locks",
                RedisLockTemplate.class,
                () -> new RedisLockTemplate(context.getBean(RedisConnectionFactory.class), settings.build()));
        context.refresh();
        return warm(context.getBean(RedisLockTemplate.class));
    }
}
