package io.github.redislock.contract;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * What the locks promise on every client and topology. A subclass says how to reach Redis, and inherits the tests.
 *
 * <p>The tests share two templates, which stand for two instances of an application, and run side by side on names of
 * their own. All their keys start with {@code lock:}, and each test fails if it leaves one behind.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(SceneExtension.class)
public abstract class LockContract
        implements ExclusiveContract,
                WaitingContract,
                LossContract,
                ExtensionContract,
                ReentryContract,
                HandWrittenContract,
                AsyncContract,
                FencingContract,
                HoldAtLeastContract,
                JavaLockContract,
                IncidentContract,
                ReadLockContract,
                SemaphoreContract,
                WeightContract,
                LockAllContract,
                ElectionContract {

    private final Resources resources = new Resources();
    private RedisLockTemplate a;
    private RedisLockTemplate b;
    private Store store;

    /** A started factory, as an application would have it. Called once for each instance. */
    protected abstract RedisConnectionFactory connectionFactory() throws Exception;

    /**
     * The factory through which the tests look at Redis. It must read from primaries and be allowed every command.
     * Override it where the application's is restricted, or to prove which server the locks reach.
     */
    protected RedisConnectionFactory storeFactory() throws Exception {
        return connectionFactory();
    }

    /** How the tests look at the locks from outside. */
    protected Store store() throws Exception {
        return new Store(storeFactory());
    }

    /** The templates' settings. The tests count on the default key prefix, ttl and retry settings. */
    protected RedisLockSettings.Builder settings() {
        return RedisLockSettings.builder();
    }

    /** Starts a server, context or factory if it needs it, and ends it after the last test, in reverse order. */
    protected final <T> T managed(T resource) {
        return resources.add(resource);
    }

    @BeforeAll
    protected final void startInstances() throws Exception {
        store = store();
        a = instance("a");
        b = instance("b");
    }

    @AfterAll
    protected final void stopInstances() throws Exception {
        resources.close();
    }

    private RedisLockTemplate instance(String application) throws Exception {
        RedisLockTemplate locks = managed(new RedisLockTemplate(
                connectionFactory(), settings().applicationName(application).build()));
        // Connecting and loading classes would otherwise eat into the first tests' short ttls.
        locks.lock("warm-up").waitUpTo(Duration.ofMinutes(1)).fenced().run(lease -> {});
        return locks;
    }

    final Scene newScene(String name) {
        return new Scene(a, b, store, name);
    }
}
