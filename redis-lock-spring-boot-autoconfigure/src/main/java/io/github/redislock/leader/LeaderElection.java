package io.github.redislock.leader;

import io.github.redislock.Candidacy;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.Assert;

/**
 * A bean that takes part in a leader election while its application runs. It publishes a {@link LeaderElectedEvent}
 * when this instance becomes the leader, and a {@link LeaderDeposedEvent} when that term ends. It can also run a
 * {@link Lifecycle} during the term.
 *
 * <p>There is one leader for all tenants: a {@link io.github.redislock.LockNameMapper} does not apply.
 */
public final class LeaderElection implements SmartLifecycle, ApplicationContextAware, SmartInitializingSingleton {
    private final RedisLock lock;
    private final @Nullable Lifecycle work;
    private @Nullable ApplicationContext context;
    private volatile @Nullable Candidacy candidacy;

    /** Creates an election that only publishes events. */
    public LeaderElection(RedisLock lock) {
        this.lock = Checks.given("The lock", lock).unmapped();
        this.work = null;
    }

    /** Creates an election that starts the work when a term begins, and stops it before the lock is released. */
    public LeaderElection(RedisLock lock, Lifecycle work) {
        this.lock = Checks.given("The lock", lock).unmapped();
        this.work = Checks.given("The work", work);
    }

    /** Whether this instance is the leader now. It needs no I/O. */
    public boolean isLeader() {
        Candidacy standing = candidacy;
        return standing != null && standing.isLeader();
    }

    @Override
    public void setApplicationContext(ApplicationContext context) {
        this.context = context;
    }

    /** Fails if Spring itself would start the work, because it would then run on every instance. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public void afterSingletonsInstantiated() {
        if (work instanceof SmartLifecycle smart && smart.isAutoStartup()) {
            Objects.requireNonNull(context)
                    .getBeansOfType(SmartLifecycle.class, false, false)
                    .forEach((name, bean) -> Assert.state(
                            bean != work,
                            () -> "The bean '" + name + "' should run only on the leader of the " + lock
                                    + ", but Spring would start it on every instance. Turn its autoStartup off"));
        }
    }

    @Override
    public synchronized void start() {
        Assert.state(context != null, "A LeaderElection must be a bean");
        if (candidacy == null) {
            LeaderTerms terms = new LeaderTerms(work, context);
            // The work may be running already, because the context's start() starts every Lifecycle bean.
            terms.stopWork();
            candidacy = lock.elect(terms);
        }
    }

    /** Leaves the election. A leader stops its work first, and then another instance can take over at once. */
    @Override
    public void stop() {
        Candidacy standing;
        synchronized (this) {
            standing = candidacy;
            candidacy = null;
        }
        if (standing != null) {
            standing.close();
        }
    }

    @Override
    public boolean isRunning() {
        return candidacy != null;
    }
}
