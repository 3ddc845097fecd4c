package io.github.redislock.internal.front;

import io.github.redislock.LockInterruptedException;
import io.github.redislock.internal.scope.CallSite;
import io.github.redislock.internal.scope.LeaseOwner;
import io.github.redislock.internal.scope.ScopedLease;
import io.github.redislock.internal.scope.ThreadLeases;
import io.github.redislock.internal.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A lock as a {@link Lock}. All views of one lock are interchangeable, so one may unlock what another has locked. */
final class JavaLock implements Lock {
    private static final ThreadLocal<List<Locked>> LOCKED = ThreadLocal.withInitial(ArrayList::new);

    private final DefaultRedisLock lock;

    JavaLock(DefaultRedisLock lock) {
        this.lock = lock;
    }

    @Override
    public void lock() {
        enter(lock.taking(LeaseOwner.SCOPE, Clock.FOREVER).take(false));
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        tryLock(Clock.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean tryLock() {
        return enter(lock.taking(LeaseOwner.SCOPE, 0).tryTake(false));
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted before taking " + lock);
        }
        try {
            return enter(lock.taking(LeaseOwner.SCOPE, Math.max(0, Math.min(unit.toNanos(time), Clock.FOREVER)))
                    .tryTake(true));
        } catch (LockInterruptedException e) {
            Thread.interrupted();
            throw (InterruptedException) new InterruptedException(e.getMessage()).initCause(e);
        }
    }

    @Override
    public void unlock() {
        List<Locked> locked = LOCKED.get();
        Object identity = lock.identity();
        for (int i = locked.size() - 1; i >= 0; i--) {
            if (locked.get(i).identity().equals(identity)) {
                ScopedLease lease = locked.remove(i).lease();
                ThreadLeases.closeScope(lease);
                lease.close();
                return;
            }
        }
        throw new IllegalMonitorStateException("This thread has not locked the " + lock);
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A Redis lock has no conditions");
    }

    private boolean enter(@Nullable ScopedLease lease) {
        if (lease != null) {
            LOCKED.get().add(new Locked(lock.identity(), DefaultRedisLock.unlessLost(lease)));
            lease.lockedAt(CallSite.of(JavaLock.class));
            ThreadLeases.openScope(lease);
        }
        return lease != null;
    }

    private record Locked(Object identity, ScopedLease lease) {}
}
