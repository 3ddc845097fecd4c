package io.github.redislock.migration;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.integration.IntegrationLockRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.aggregator.AggregatingMessageHandler;
import org.springframework.integration.aggregator.DefaultAggregatingMessageGroupProcessor;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.leader.Context;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.redis.store.RedisMessageStore;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.LockRegistry;

class IntegrationLockRegistryTest {
    @AutoClose
    private static final Deployment DEPLOYMENT = new Deployment();

    @AutoClose
    private final RedisLockTemplate first = instance();

    @AutoClose
    private final RedisLockTemplate second = instance();

    @Test
    void aggregatorsOfTwoInstancesReleaseAGroupOnce() throws Exception {
        QueueChannel released = new QueueChannel();
        AtomicInteger sequence = new AtomicInteger();
        AtomicInteger inside = new AtomicInteger();
        List<Integer> crowds = new CopyOnWriteArrayList<>();
        List<AggregatingMessageHandler> aggregators = List.of(first, second).stream()
                .map(locks -> {
                    AggregatingMessageHandler aggregator = new AggregatingMessageHandler(
                            new DefaultAggregatingMessageGroupProcessor(), new RedisMessageStore(DEPLOYMENT.factory));
                    aggregator.setLockRegistry(new Locks().lockRegistry(locks));
                    aggregator.setOutputChannel(released);
                    aggregator.setReleaseStrategy(group -> {
                        crowds.add(inside.incrementAndGet());
                        LockSupport.parkNanos(2_000_000);
                        inside.decrementAndGet();
                        return group.size() == 40;
                    });
                    return aggregator;
                })
                .toList();

        List<Thread> senders = aggregators.stream()
                .map(aggregator -> new Thread(() -> IntStream.range(0, 20)
                        .forEach(i -> aggregator.handleMessage(MessageBuilder.withPayload(sequence.incrementAndGet())
                                .setCorrelationId("order")
                                .build()))))
                .toList();
        senders.forEach(Thread::start);
        for (Thread sender : senders) {
            sender.join();
        }

        assertThat(crowds).hasSize(40).containsOnly(1);
        assertThat(released.clear())
                .singleElement()
                .satisfies(message -> assertThat((List<?>) message.getPayload()).hasSize(40));
    }

    @Test
    void theLeaderInitiatorHandsOverAndNoticesALoss() {
        List<String> history = new CopyOnWriteArrayList<>();
        LockRegistryLeaderInitiator a = initiator(first, "a", history);
        LockRegistryLeaderInitiator b = initiator(second, "b", history);
        try {
            a.start();
            Deployment.await().until(a.getContext()::isLeader);
            b.start();
            a.stop();
            Deployment.await().until(() -> history.contains("b granted") && history.contains("a revoked"));

            DEPLOYMENT.redis.command("DEL", "lock:leader");

            Deployment.await().until(() -> history.size() >= 5);
            assertThat(history.subList(3, 5)).containsExactly("b revoked", "b granted");
        } finally {
            a.destroy();
            b.destroy();
        }
    }

    @Test
    void aLockThatWasLostIsNeitherRenewedNorReentered() {
        IntegrationLockRegistry registry = new IntegrationLockRegistry(first);
        Lock lock = registry.obtain("renewed");
        assertThatIllegalStateException().isThrownBy(() -> registry.renewLock("renewed"));

        assertThat(lock.tryLock()).isTrue();
        registry.renewLock("renewed", ofSeconds(5));
        DEPLOYMENT.redis.command("DEL", "lock:renewed");
        Deployment.await()
                .pollInSameThread()
                .untilAsserted(() -> assertThatIllegalStateException().isThrownBy(() -> registry.renewLock("renewed")));

        assertThatThrownBy(lock::tryLock).isInstanceOf(LockLostException.class);
        assertThatThrownBy(registry.obtain("renewed")::unlock).isInstanceOf(LockLostException.class);
        assertThatIllegalArgumentException().isThrownBy(() -> registry.obtain(new Object()));
    }

    @Test
    void itKeepsTheContractOfLock() {
        Lock lock = new IntegrationLockRegistry(first).obtain("contract");
        Thread.currentThread().interrupt();
        assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);

        Thread.currentThread().interrupt();
        assertThat(lock.tryLock()).isTrue();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(lock.tryLock()).isTrue();
        assertThat(CompletableFuture.supplyAsync(lock::tryLock).join()).isFalse();
        lock.unlock();
        assertThat(DEPLOYMENT.redis.command("EXISTS", "lock:contract")).isEqualTo(1L);
        lock.unlock();
        assertThat(DEPLOYMENT.redis.command("EXISTS", "lock:contract")).isEqualTo(0L);
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void lockInsideTheReadLockThrowsAndDoesNotReturnUnlocked() {
        Lock lock = new IntegrationLockRegistry(first).obtain("upgraded");

        first.readLock("upgraded").unmapped().holdAtMost(ofSeconds(60)).run(lease -> {
            assertThatIllegalStateException().isThrownBy(lock::lock).withMessageContaining("read lock");
            assertThatIllegalStateException().isThrownBy(lock::lockInterruptibly);
            assertThat(lock.tryLock()).isFalse();
        });
    }

    @Test
    void itExcludesSpringIntegrationsOwnRegistry() {
        RedisLockRegistry old = new RedisLockRegistry(DEPLOYMENT.factory, "orders");
        List<Lock> both = List.of(new IntegrationLockRegistry(first, "orders:").obtain("7"), old.obtain("7"));
        for (int i = 0; i < 2; i++) {
            assertThat(both.get(i).tryLock()).isTrue();
            assertThat(both.get(1 - i).tryLock()).isFalse();
            both.get(i).unlock();
        }
        old.destroy();
    }

    /** With a cap and a mapper that must not touch the registry's locks. */
    private static RedisLockTemplate instance() {
        RedisLockTemplate locks = new RedisLockTemplate(
                DEPLOYMENT.factory,
                RedisLockSettings.builder()
                        .ttl(ofSeconds(3))
                        .holdAtMost(ofMillis(1))
                        .build());
        locks.setNameMapper(name -> {
            throw new IllegalStateException("No tenant");
        });
        return locks;
    }

    private static LockRegistryLeaderInitiator initiator(RedisLockOperations locks, String id, List<String> history) {
        LockRegistryLeaderInitiator initiator =
                new LockRegistryLeaderInitiator(new IntegrationLockRegistry(locks), new DefaultCandidate(id, "leader") {
                    @Override
                    public void onGranted(Context context) {
                        history.add(id + " granted");
                    }

                    @Override
                    public void onRevoked(Context context) {
                        history.add(id + " revoked");
                    }
                });
        initiator.setHeartBeatMillis(50);
        return initiator;
    }

    static class Locks {
        @Bean
        LockRegistry<?> lockRegistry(RedisLockOperations locks) {
            return new IntegrationLockRegistry(locks);
        }
    }
}
