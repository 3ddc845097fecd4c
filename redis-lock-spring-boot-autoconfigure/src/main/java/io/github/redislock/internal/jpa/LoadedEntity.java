package io.github.redislock.internal.jpa;

import io.github.redislock.internal.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** An entity of a session, as it was loaded and as it is now. Valid until the session next loads or flushes it. */
final class LoadedEntity {
    private final SessionImplementor session;
    private final Object instance;
    private final EntityEntry entry;
    private @Nullable EntityState loaded;

    LoadedEntity(SessionImplementor session, Object instance, EntityEntry entry) {
        this.session = session;
        this.instance = instance;
        this.entry = entry;
    }

    Object instance() {
        return instance;
    }

    EntityPersister persister() {
        return entry.getPersister();
    }

    Object id() {
        return entry.getId();
    }

    /** Equal for the same row in any session. */
    List<Column> idColumns() {
        return Column.of(persister().getIdentifierType(), id(), session.getFactory());
    }

    /** Hibernate keeps no copy of a read-only entity, and writes no change to it. */
    Object[] loadedValues() {
        Object[] values = entry.getLoadedState();
        return values != null ? values : persister().getValues(instance);
    }

    EntityState loaded() {
        if (loaded == null) {
            loaded = new EntityState(persister(), loadedValues(), session.getFactory());
        }
        return loaded;
    }

    boolean isChanged() {
        return hasChangedColumns() || cannotBeReloaded();
    }

    /** Hibernate also writes an unchanged entity if it cannot compare one of its values. */
    boolean isDueToBeWritten() {
        Object[] before = entry.getLoadedState();
        return before != null
                && (entry.getStatus() == Status.DELETED
                        || persister().findDirty(persister().getValues(instance), before, instance, session) != null
                        || Arrays.stream(before)
                                .anyMatch(value -> value instanceof PersistentCollection<?> each && each.isDirty()));
    }

    boolean hasChangedColumns() {
        return !loaded().sameColumns(current());
    }

    /** Whether saving this entity, or reloading it, would drop a change. {@code row} is null if it was deleted. */
    boolean conflictsWith(@Nullable EntityState row) {
        return isChanged()
                && (row == null
                        || !loaded().wasStoredAs(row)
                        || (cannotBeReloaded() && !loaded().sameCollections(row)));
    }

    /** Returns an action that makes this entity's unsaved changes again. */
    Runnable rememberChanges() {
        Object[] before = loadedValues();
        Object[] now = persister().getValues(instance);
        Type[] types = persister().getPropertyTypes();
        int[] changed = IntStream.range(0, now.length)
                .filter(i -> types[i].isCollectionType()
                        ? now[i] != before[i]
                        : !Column.of(types[i], now[i], session.getFactory())
                                .equals(Column.of(types[i], before[i], session.getFactory())))
                .toArray();
        return () -> Arrays.stream(changed).forEach(i -> persister().setValue(instance, i, now[i]));
    }

    /** Also loads the associations that were loaded before, because they may be read after the session has closed. */
    void reload() {
        Set<String> collections = loaded().loadedCollections();
        Object[] before = persister().getValues(instance);
        ((EventSource) session).refresh(persister().getEntityName(), instance, each -> each == instance);
        current().load(collections);
        Object[] after = persister().getValues(instance);
        Type[] types = persister().getPropertyTypes();
        for (int i = 0; i < types.length; i++) {
            if (types[i].isEntityType() && Hibernate.isInitialized(before[i])) {
                Hibernate.initialize(after[i]);
            }
        }
    }

    private boolean cannotBeReloaded() {
        return entry.getStatus() == Status.DELETED || loaded().hasChangedCollections(current());
    }

    private EntityState current() {
        return new EntityState(persister(), persister().getValues(instance), session.getFactory());
    }

    @Override
    public String toString() {
        return "Entity " + persister().getEntityName() + " with id " + Text.quote(String.valueOf(id()));
    }
}
