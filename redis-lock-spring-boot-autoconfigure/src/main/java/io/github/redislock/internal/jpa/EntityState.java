package io.github.redislock.internal.jpa;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CompositeType;
import org.hibernate.type.OneToOneType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** An entity's values in a form that can be compared with those of its copy in another session. */
final class EntityState {
    private final SessionFactoryImplementor factory;

    /** What an update of the row writes. */
    private final List<Column> written = new ArrayList<>();

    /** What is only read: generated values, formulas, and the other side of a one-to-one. */
    private final List<Column> derived = new ArrayList<>();

    /** By their paths from the entity. */
    private final Map<String, @Nullable Object> collections = new HashMap<>();

    EntityState(EntityPersister persister, Object[] values, SessionFactoryImplementor factory) {
        this.factory = factory;
        Type[] types = persister.getPropertyTypes();
        for (int i = 0; i < types.length; i++) {
            boolean isWritten = persister.getPropertyUpdateability()[i] && !(types[i] instanceof OneToOneType);
            (isWritten ? written : derived).addAll(Column.of(types[i], values[i], factory));
            findCollections(persister.getPropertyNames()[i], types[i], values[i]);
        }
    }

    private void findCollections(String path, Type type, @Nullable Object value) {
        if (type.isCollectionType()) {
            collections.put(path, value);
        } else if (type instanceof CompositeType composite && !type.isAnyType() && Column.isPresent(value)) {
            Object[] parts = composite.getPropertyValues(value);
            for (int i = 0; i < parts.length; i++) {
                findCollections(
                        path + "." + composite.getPropertyNames()[i], composite.getSubtypes()[i], parts[i]);
            }
        }
    }

    Set<String> loadedCollections() {
        return collections.keySet().stream()
                .filter(path -> loaded(path) != null)
                .collect(Collectors.toSet());
    }

    void load(Set<String> paths) {
        paths.forEach(path -> Hibernate.initialize(collections.get(path)));
    }

    boolean sameAs(EntityState row) {
        return sameColumns(row) && Column.all(derived, row.derived, Column::matches) && sameCollections(row);
    }

    boolean sameColumns(EntityState other) {
        return Column.all(written, other.written, Column::matches);
    }

    /** Whether the row has these values, allowing for rounding by the database. */
    boolean wasStoredAs(EntityState row) {
        return Column.all(written, row.written, Column::wasStoredAs);
    }

    /** Compares the collections that were loaded here, as they were loaded. */
    boolean sameCollections(EntityState row) {
        return collections.keySet().stream().allMatch(path -> {
            PersistentCollection<?> mine = loaded(path);
            PersistentCollection<?> theirs = row.loaded(path);
            return mine == null || theirs == null || asLoaded(mine).equals(asLoaded(theirs));
        });
    }

    boolean hasChangedCollections(EntityState now) {
        return collections.entrySet().stream()
                .anyMatch(each -> each.getValue() instanceof PersistentCollection<?> collection
                        && (now.collections.get(each.getKey()) != collection
                                || collection.isDirty()
                                || (collection.wasInitialized()
                                        && !asLoaded(collection).equals(asItIs(collection)))));
    }

    private @Nullable PersistentCollection<?> loaded(String path) {
        return collections.get(path) instanceof PersistentCollection<?> collection && collection.wasInitialized()
                ? collection
                : null;
    }

    private Map<List<Column>, Integer> asLoaded(PersistentCollection<?> collection) {
        Object snapshot = collection.getStoredSnapshot();
        return snapshot == null ? asItIs(collection) : count(collection, snapshot);
    }

    private Map<List<Column>, Integer> asItIs(PersistentCollection<?> collection) {
        return collection.getRole() == null
                ? Map.of()
                : count(collection, collection.getSnapshot(persister(collection)));
    }

    /** A snapshot is a list, or a map whose values are the elements. */
    @SuppressWarnings("removal") // The mapping model, which is to replace these types, cannot compare values.
    private Map<List<Column>, Integer> count(PersistentCollection<?> collection, Object snapshot) {
        CollectionPersister persister = persister(collection);
        Map<List<Column>, Integer> counts = new HashMap<>();
        BiConsumer<Object, Object> add = (index, element) -> {
            List<Column> columns = Column.of(persister.getElementType(), element, factory);
            if (persister.hasIndex()) {
                columns.addAll(Column.of(persister.getIndexType(), index, factory));
            }
            counts.merge(columns, 1, Integer::sum);
        };
        if (snapshot instanceof Map<?, ?> map) {
            map.forEach(add);
        } else if (snapshot instanceof List<?> list) {
            IntStream.range(0, list.size()).forEach(i -> add.accept(i, list.get(i)));
        }
        return counts;
    }

    private CollectionPersister persister(PersistentCollection<?> collection) {
        return factory.getMappingMetamodel().getCollectionDescriptor(collection.getRole());
    }
}
