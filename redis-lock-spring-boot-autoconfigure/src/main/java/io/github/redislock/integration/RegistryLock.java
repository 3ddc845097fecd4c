package io.github.redislock.integration;

import io.github.redislock.Lease;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.RedisLock;
import io.github.redislock.internal.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A lock of the registry. It counts re-entries itself, so that re-entering a lost lock fails.
 *
 * <p>The leader initiator re-enters the lock as its heartbeat, and then unlocks once. {@link RedisLock#asJavaLock}
 * would take a lost lock again at that point. The initiator would then release it, and still believe that it is the
 * leader.
 */
final class RegistryLock implements Lock {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    private final String name;
    private final RedisLock redisLock;

    /** Shared by all the locks of a registry. */
    private final Map<Owner, Entries> held;

    RegistryLock(String name, RedisLock redisLock, Map<Owner, Entries> held) {
        this.name = name;
        this.redisLock = redisLock;
        this.held = held;
    }

    record Owner(String name, Thread thread) {}

    record Entries(Lease lease, int count) {}

    @Override
    public void lock() {
        enterUninterruptibly(FOREVER);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        enter(FOREVER);
    }

    @Override
    public boolean tryLock() {
        return enterUninterruptibly(Duration.ZERO);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return enter(Duration.ofNanos(Math.max(0, unit.toNanos(time))));
    }

    @Override
    public void unlock() {
        Entries entries = held.get(owner());
        if (entries == null) {
            throw new IllegalMonitorStateException("This thread does not hold lock " + Text.quote(name));
        }
        if (entries.count() > 1) {
            held.put(owner(), new Entries(entries.lease(), entries.count() - 1));
        } else {
            held.remove(owner());
            entries.lease().close();
        }
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A Redis lock has no conditions");
    }

    @Override
    public String toString() {
        return redisLock.toString();
    }

    private boolean enter(Duration wait) throws InterruptedException {
        Entries entries = held.get(owner());
        if (entries != null) {
            entries.lease().ensureHeld();
            held.put(owner(), new Entries(entries.lease(), entries.count() + 1));
            return true;
        }
        try {
            // lock() cannot return false, so it must throw if this thread has the read lock of the same name.
            RedisLock waiting = redisLock.waitUpTo(wait);
            Optional<Lease> taken = wait.equals(FOREVER) ? Optional.of(waiting.acquire()) : waiting.tryAcquire();
            taken.ifPresent(lease -> held.put(owner(), new Entries(lease, 1)));
            return taken.isPresent();
        } catch (LockInterruptedException e) {
            Thread.interrupted();
            throw (InterruptedException) new InterruptedException(e.getMessage()).initCause(e);
        }
    }

    private boolean enterUninterruptibly(Duration wait) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return enter(wait);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Owner owner() {
        return new Owner(name, Thread.currentThread());
    }
}
