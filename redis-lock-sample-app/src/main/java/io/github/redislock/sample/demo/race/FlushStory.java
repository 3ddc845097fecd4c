package io.github.redislock.sample.demo.race;

import io.github.redislock.Lease;
import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.sample.demo.launch.Deployment;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** The credit race while Redis keeps losing its keys, which no lock survives on its own. */
@Component("flush")
class FlushStory extends CreditStory {
    private static final Duration EVERY = Duration.ofMillis(10);
    private static final int MOST_TRIES = 50;

    private final RedisLockOperations locks;
    private final StringRedisTemplate redis;
    private final String keyPrefix;
    private final boolean ownsRedis;

    FlushStory(
            Ledger ledger,
            RedisLockOperations locks,
            RedisLockSettings settings,
            StringRedisTemplate redis,
            Optional<Deployment> deployment) {
        super(ledger);
        this.locks = locks;
        this.redis = redis;
        this.keyPrefix = settings.keyPrefix();
        this.ownsRedis = deployment.map(Deployment::ownsRedis).orElse(false);
    }

    @Override
    public String title(String coin) {
        return super.title(coin) + ", while Redis loses the lock every " + EVERY.toMillis() + " ms";
    }

    @Override
    public String label(boolean protect) {
        return protect ? "With the lock and the commit guard" : "With the lock alone";
    }

    @Override
    public void whileCallersRun(String coin, BooleanSupplier running) {
        while (running.getAsBoolean()) {
            if (ownsRedis) {
                redis.execute((RedisCallback<Boolean>) connection -> {
                    connection.serverCommands().flushAll();
                    return true;
                });
            } else {
                // Someone's own Redis may hold data.
                redis.delete(keyPrefix + lockName(coin));
            }
            Stopwatch.pause(EVERY);
        }
    }

    @Override
    public void act(String coin, Caller caller, boolean guarded) {
        if (!guarded) {
            // An async lease belongs to no thread, so the guard does not tie this transaction to it.
            Lease lease =
                    Race.join(locks.lock(lockName(coin)).retryInterval(EVERY).acquireAsync());
            try {
                super.act(coin, caller, false);
            } finally {
                lease.closeAsync().exceptionally(loss -> null).join();
            }
            return;
        }
        for (int tries = 1; ; tries++) {
            try {
                super.act(coin, caller, true);
                return;
            } catch (LockLostAfterWorkException committed) {
                return;
            } catch (LockLostException rolledBack) {
                if (tries == MOST_TRIES) {
                    throw rolledBack;
                }
            }
        }
    }

    private static String lockName(String coin) {
        return "account:" + MERCHANT + ":" + coin;
    }
}
