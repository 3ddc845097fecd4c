package io.github.redislock.spring.leader;

import static io.github.redislock.spring.TestRedis.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.leader.LeaderDeposedEvent;
import io.github.redislock.leader.LeaderElectedEvent;
import io.github.redislock.leader.LeaderElection;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;

class LeaderElectionTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final List<String> history = new CopyOnWriteArrayList<>();

    @BeforeEach
    void reset() {
        history.clear();
    }

    @Test
    void theWorkMovesToTheSuccessorOnlyOnceItHasStopped() {
        try (ConfigurableApplicationContext a = instance(new Relay("a", false))) {
            eventually(() -> history.contains("a elected"));
            try (ConfigurableApplicationContext b = instance(new Relay("b", false))) {
                eventually(() -> redis.rival().holder("relay").orElseThrow().waiting() == 1);
                assertThat(a.getBean(LeaderElection.class).isLeader()).isTrue();
                assertThat(b.getBean(LeaderElection.class).isLeader()).isFalse();

                a.close();
                eventually(() -> history.contains("b elected"));

                assertThat(history)
                        .containsExactly("a started", "a elected", "a stopped", "a deposed", "b started", "b elected");
            }
        }
    }

    @Test
    void aLeaderThatLosesItsLockStopsAndStandsAgain() {
        try (ConfigurableApplicationContext a =
                redis.boot(Map.of("redis-lock.ttl", "3s"), Leadership.class, Events.class, OneRelay.class)) {
            eventually(() -> history.contains("a elected"));

            redis.server().command("FLUSHALL");

            eventually(() -> history.size() >= 6);
            assertThat(history)
                    .startsWith("a started", "a elected", "a stopped", "a deposed", "a started", "a elected");
        }
    }

    @Test
    void workThatFailsToStartIsTriedAgain() {
        Relay relay = new Relay("a", false);
        relay.failures = 1;
        try (ConfigurableApplicationContext a = instance(relay)) {
            eventually(() -> history.contains("a elected"));

            assertThat(history).containsExactly("a started", "a elected");
        }
    }

    @Test
    void workThatSpringWouldStartEverywhereFailsStartUp() {
        assertThatThrownBy(() -> instance(new Relay("a", true))).hasMessageContainingAll("'relay'", "autoStartup");

        assertThat(history).isEmpty();
    }

    private static ConfigurableApplicationContext instance(Relay relay) {
        return redis.start(
                context -> context.registerBean("relay", Relay.class, () -> relay), Leadership.class, Events.class);
    }

    static class Leadership {
        @Bean
        LeaderElection relayLeader(RedisLockOperations locks, Relay relay) {
            return new LeaderElection(locks.lock("relay"), relay);
        }
    }

    static class OneRelay {
        @Bean
        Relay relay() {
            return new Relay("a", false);
        }
    }

    record Events(Relay relay) {
        @EventListener
        void elected(LeaderElectedEvent event) {
            assertThat(event.lease().fencingToken()).isPositive();
            history.add(relay.instance + " elected");
        }

        @EventListener
        void deposed(LeaderDeposedEvent event) {
            assertThat(event.name()).isEqualTo("relay");
            history.add(relay.instance + " deposed");
        }
    }

    /** Stops in the background, as a listener container does. */
    static class Relay implements SmartLifecycle {
        final String instance;
        private final boolean autoStartup;
        volatile int failures;
        private volatile boolean running;

        Relay(String instance, boolean autoStartup) {
            this.instance = instance;
            this.autoStartup = autoStartup;
        }

        @Override
        public void start() {
            if (failures > 0) {
                failures = 0;
                throw new IllegalStateException("The broker is down");
            }
            running = true;
            history.add(instance + " started");
        }

        @Override
        public void stop() {
            throw new AssertionError("This does not wait for the last message");
        }

        @Override
        public void stop(Runnable stopped) {
            CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(() -> {
                history.add(instance + " stopped");
                running = false;
                stopped.run();
            });
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public boolean isAutoStartup() {
            return autoStartup;
        }
    }
}
