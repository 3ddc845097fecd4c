package io.github.redislock.internal.scope;

import io.github.redislock.internal.store.LockKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The leases that the calling thread works under, from all templates. An idle thread keeps no reference to a class of
 * this library.
 */
public final class ThreadLeases {
    /** Innermost last. */
    private static final ThreadLocal<List<ScopedLease>> SCOPES = ThreadLocal.withInitial(ArrayList::new);

    /** Weak, so that a lease that was dropped still expires. */
    private static final ThreadLocal<Set<ScopedLease>> HANDLES =
            ThreadLocal.withInitial(() -> Collections.newSetFromMap(new WeakHashMap<>()));

    private static volatile boolean tracksHandles;

    private ThreadLeases() {}

    public static void openScope(ScopedLease lease) {
        SCOPES.get().add(lease);
    }

    public static void closeScope(ScopedLease lease) {
        List<ScopedLease> scopes = SCOPES.get();
        int index = scopes.lastIndexOf(lease);
        if (index >= 0) {
            scopes.remove(index);
        }
    }

    /**
     * Makes {@link #exclusiveKeys} include handles from now on. This has a cost, and only the commit guard needs it.
     */
    public static void trackHandles() {
        tracksHandles = true;
    }

    public static void addHandle(ScopedLease lease) {
        if (tracksHandles) {
            HANDLES.get().add(lease);
        }
    }

    public static void removeHandle(ScopedLease lease) {
        if (tracksHandles) {
            HANDLES.get().remove(lease);
        }
    }

    /** The keys that this thread has taken exclusively and not closed, whether or not they have been lost. */
    public static List<LockKey> exclusiveKeys() {
        HANDLES.get().removeIf(ScopedLease::isClosed);
        return Stream.concat(SCOPES.get().stream(), HANDLES.get().stream())
                .filter(lease -> lease.mode().isExclusive() && !lease.isClosed())
                .flatMap(lease -> lease.keys().stream())
                .toList();
    }

    /**
     * Throws if one of this thread's scopes has lost its lock. For a lost {@code Lock} view, it throws at most once.
     */
    public static void ensureNoneLost() {
        for (ScopedLease lease : List.copyOf(SCOPES.get())) {
            CallSite lockedAt = lease.lockedAt();
            if (lockedAt != null && lease.isLost()) {
                forget(lease);
                if (!lockedAt.isOnStack()) {
                    continue;
                }
            }
            lease.ensureNotLost();
        }
    }

    /** The innermost scope that has this counted lease. */
    static @Nullable ScopedLease innermostWith(CountedLease counted) {
        List<ScopedLease> scopes = SCOPES.get();
        for (int i = scopes.size() - 1; i >= 0; i--) {
            if (scopes.get(i).has(counted)) {
                return scopes.get(i);
            }
        }
        return null;
    }

    /**
     * Lets the thread take a lost lock again if only {@code Lock} views have it. Their unlock still reports the loss.
     */
    static void forgetViewsOf(CountedLease lost) {
        for (ScopedLease lease : List.copyOf(SCOPES.get())) {
            if (lease.lockedAt() != null && lease.has(lost)) {
                forget(lease);
            }
        }
    }

    private static void forget(ScopedLease view) {
        closeScope(view);
        view.leaveThread();
    }
}
