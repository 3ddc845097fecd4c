package io.github.redislock.spring.manual;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.reactor.ReactorLocks;
import io.github.redislock.spring.TestRedis;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs the examples of the README and {@code docs/annotation.md} that no other test has. */
class SpringExamplesTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final String SENT = "sent under [lock:order:7]";

    private final RedisLockOperations locks = redis.rival();
    private final Shipping shipping = new Shipping();
    private final long id = 7;

    @Test
    void theReadmesTemplateAndAnnotationTakeOneLock() {
        ApplicationContext context = redis.boot(Accounts.class);
        RedisLockTemplate locks = context.getBean(RedisLockTemplate.class);
        Accounts accounts = context.getBean(Accounts.class);
        long amount = 5;

        long balance = locks.execute("account:" + id, lease -> accounts.credit(id, amount));

        assertThat(balance).isEqualTo(5);
        assertThat(accounts.credit(id, amount)).isEqualTo(10);
    }

    @Test
    void aFencedMethodReachesItsLease() {
        Items items = redis.start(Items.class).getBean(Items.class);

        assertThat(items.publish(id)).isPositive().isLessThan(items.publish(id));
    }

    @Test
    void executeAsync() {
        CompletableFuture<String> receipt = locks.lock("order:" + id).executeAsync(lease -> shipping.sendAsync(id));

        assertThat(receipt).succeedsWithin(PATIENCE).isEqualTo(SENT);
    }

    @Test
    void reactor() {
        Mono<String> receipt = ReactorLocks.mono(locks.lock("order:" + id), lease -> shipping.send(id));
        Flux<String> events = ReactorLocks.flux(locks.readLock("order:" + id), lease -> shipping.track(id));

        assertThat(receipt.block(PATIENCE)).isEqualTo(SENT);
        assertThat(events.collectList().block(PATIENCE)).containsExactly("7 is held: true");
    }

    static class Accounts {
        private long total;

        @RedisLocked(name = "account", key = "#id")
        @Transactional
        public long credit(long id, long amount) {
            assertThat(redis.keys("*")).containsExactly("lock:account:" + id);
            total += amount;
            return total;
        }
    }

    static class Shipping {
        CompletableFuture<String> sendAsync(long id) {
            return CompletableFuture.supplyAsync(() -> "sent under " + redis.keys("lock:order:" + id));
        }

        Mono<String> send(long id) {
            return Mono.fromFuture(() -> sendAsync(id));
        }

        Flux<String> track(long id) {
            return Flux.just(id + " is held: " + redis.isHeld("order:" + id));
        }
    }

    static class Items {
        private final RedisLockOperations locks;

        Items(RedisLockOperations locks) {
            this.locks = locks;
        }

        @RedisLocked(name = "item", key = "#id", fenced = true)
        public long publish(long id) {
            long token = locks.currentLease("item:" + id).orElseThrow().fencingToken();
            return token;
        }
    }
}
