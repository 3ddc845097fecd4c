package io.github.redislock.internal.jpa;

import io.github.redislock.internal.Text;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;

/**
 * Keeps one session's entities up to date as its thread takes locks.
 *
 * <p>We cannot know which entities the code under a lock will read, so each lock compares all of them with their rows.
 * In a long loop of locks over many entities, that would take quadratic time. In such a loop, a lock checks only the
 * entities that belong to its name. Any other entity is checked before a change to it is written.
 */
@SuppressWarnings({"serial", "IdentityHashMapUsage"}) // Listeners are Serializable, but sessions do not write them.
final class SessionRefresher implements SessionEventListener {
    private static final int LOCKS_THAT_CHECK_ALL = 16;
    private static final int ENTITIES_PER_LOCK = 200;
    private static final Map<SessionImplementor, SessionRefresher> OPEN = new ConcurrentHashMap<>();

    private final SessionImplementor session;
    private int locks;
    private String lastLock = "";

    /** The entities that were checked since the last lock; null if that lock checked all. */
    private @Nullable Set<Object> checked;

    /** Entities that were detached because their rows are gone. A later change to one could not be saved. */
    private final List<LoadedEntity> deleted = new ArrayList<>();

    private SessionRefresher(SessionImplementor session) {
        this.session = session;
        session.addEventListeners(this);
    }

    static SessionRefresher of(SessionImplementor session) {
        return OPEN.computeIfAbsent(session, SessionRefresher::new);
    }

    static boolean anyOpen() {
        return !OPEN.isEmpty();
    }

    static void beforeCommit(SessionImplementor session) {
        SessionRefresher refresher = OPEN.get(session);
        if (refresher != null) {
            refresher.refuseChangesToDeleted();
        }
    }

    void refresh(List<String> names) {
        lastLock = Text.quote(names.get(0));
        List<LoadedEntity> all = entities();
        boolean checksAll = ++locks <= LOCKS_THAT_CHECK_ALL || all.size() <= ENTITIES_PER_LOCK;
        List<LoadedEntity> chosen =
                checksAll ? all : NamedEntities.choose(all, names, ENTITIES_PER_LOCK * names.size());
        Map<LoadedEntity, EntityState> rows = CurrentRows.read(session, chosen);
        List<LoadedEntity> stale = new ArrayList<>();
        List<LoadedEntity> gone = new ArrayList<>();
        for (LoadedEntity entity : chosen) {
            EntityState row = rows.get(entity);
            if (row != null && entity.loaded().sameAs(row)) {
                continue;
            }
            if (entity.conflictsWith(row)) {
                throw conflict(entity, "was changed before lock " + lastLock + " was taken");
            } else if (row == null) {
                gone.add(entity);
            } else if (!entity.isChanged() || !entity.loaded().sameCollections(row)) {
                stale.add(entity);
            }
        }
        reload(stale, all);
        for (LoadedEntity entity : gone) {
            session.detach(entity.instance());
            deleted.add(entity);
        }
        checked = checksAll ? null : instances(chosen);
    }

    private void reload(List<LoadedEntity> stale, List<LoadedEntity> all) {
        if (stale.isEmpty()) {
            return;
        }
        // Hibernate also overwrites what a refreshed entity cascades to, so unsaved changes are put back afterwards.
        List<Runnable> restores =
                all.stream().map(LoadedEntity::rememberChanges).toList();
        stale.forEach(LoadedEntity::reload);
        restores.forEach(Runnable::run);
    }

    @Override
    public void flushStart() {
        Set<Object> known = checked;
        if (known == null) {
            return;
        }
        List<LoadedEntity> unchecked = entities().stream()
                .filter(entity -> !known.contains(entity.instance()) && entity.isDueToBeWritten())
                .toList();
        Map<LoadedEntity, EntityState> rows = CurrentRows.read(session, unchecked);
        for (LoadedEntity entity : unchecked) {
            EntityState row = rows.get(entity);
            if (row == null || !entity.loaded().wasStoredAs(row) || entity.conflictsWith(row)) {
                // Throw JPA's own exception, because Spring translates no other type that a commit throws.
                String when = "was changed in a long loop of locks, where lock " + lastLock + " did not refresh it";
                throw new OptimisticLockException(conflict(entity, when).getMessage());
            }
            known.add(entity.instance());
        }
    }

    @Override
    public void partialFlushStart() {
        flushStart();
    }

    @Override
    public void end() {
        OPEN.remove(session);
    }

    private void refuseChangesToDeleted() {
        for (LoadedEntity entity : List.copyOf(deleted)) {
            if (entity.hasChangedColumns()) {
                deleted.remove(entity);
                throw conflict(entity, "was changed under a lock");
            }
        }
    }

    private List<LoadedEntity> entities() {
        List<LoadedEntity> entities = new ArrayList<>();
        for (Map.Entry<Object, EntityEntry> each :
                session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
            EntityEntry entry = each.getValue();
            // Entities without a class, such as the audit rows of Envers, are not the application's.
            if (entry.isExistsInDatabase() && entry.getStatus() != Status.GONE && !(each.getKey() instanceof Map)) {
                entities.add(new LoadedEntity(session, each.getKey(), entry));
            }
        }
        return entities;
    }

    private static Set<Object> instances(List<LoadedEntity> entities) {
        Set<Object> instances = Collections.newSetFromMap(new IdentityHashMap<>());
        entities.forEach(entity -> instances.add(entity.instance()));
        return instances;
    }

    private static OptimisticLockingFailureException conflict(LoadedEntity entity, String when) {
        return new OptimisticLockingFailureException(
                entity + " " + when + ", and another transaction has changed or"
                        + " deleted its row since it was loaded. Saving it would drop that change. Load and change it under the lock.");
    }
}
