package io.github.redislock.internal.jpa;

import io.github.redislock.internal.Batches;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hibernate.CacheMode;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionBuilder;
import org.hibernate.SessionFactory;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.OneToOneType;

/**
 * Reads the current rows of a session's entities. It loads copies of them in a separate session on the same connection.
 * For each batch of entities, that takes one query for each type and one for each loaded collection.
 */
final class CurrentRows {

    private final SessionImplementor copies;

    private CurrentRows(SessionImplementor copies) {
        this.copies = copies;
    }

    /** An entity whose row is gone is not in the result. */
    static Map<LoadedEntity, EntityState> read(SessionImplementor session, List<LoadedEntity> entities) {
        if (entities.isEmpty()) {
            return Map.of();
        }
        return session.doReturningWork(connection -> {
            SessionFactory factory = session.getFactory();
            SessionBuilder builder = factory.withOptions().connection(connection);
            if (session.getTenantIdentifierValue() != null) {
                builder.tenantIdentifier(session.getTenantIdentifierValue());
            }
            try (Session copies = builder.openSession()) {
                copies.setCacheMode(CacheMode.IGNORE);
                return new CurrentRows((SessionImplementor) copies).read(entities);
            }
        });
    }

    private Map<LoadedEntity, EntityState> read(List<LoadedEntity> entities) {
        Map<LoadedEntity, EntityState> rows = new HashMap<>();
        entities.stream()
                .collect(Collectors.groupingBy(LoadedEntity::persister))
                .forEach((persister, ofType) -> Batches.of(ofType).forEach(batch -> read(persister, batch, rows)));
        return rows;
    }

    private void read(EntityPersister persister, List<LoadedEntity> batch, Map<LoadedEntity, EntityState> rows) {
        // Hibernate would read the other side of each one-to-one with a query of its own.
        List<String> oneToOnes = IntStream.range(0, persister.getPropertyTypes().length)
                .filter(i -> persister.getPropertyTypes()[i] instanceof OneToOneType)
                .mapToObj(i -> persister.getPropertyNames()[i])
                .toList();
        List<?> found = select(persister, oneToOnes, batch);
        Map<String, List<LoadedEntity>> owners = new HashMap<>();
        for (LoadedEntity entity : batch) {
            entity.loaded()
                    .loadedCollections()
                    .forEach(path -> owners.computeIfAbsent(path, key -> new ArrayList<>())
                            .add(entity));
        }
        owners.forEach((path, entities) -> select(persister, List.of(path), entities));

        Map<List<Column>, EntityState> byId = new HashMap<>();
        for (Object each : found) {
            Object instance = Hibernate.unproxy(each);
            LoadedEntity copy = new LoadedEntity(
                    copies, instance, copies.getPersistenceContextInternal().getEntry(instance));
            if (copy.persister() == persister) {
                byId.put(copy.idColumns(), copy.loaded());
            }
        }
        batch.forEach(entity -> rows.compute(entity, (key, none) -> byId.get(entity.idColumns())));
    }

    private List<?> select(EntityPersister persister, List<String> fetched, List<LoadedEntity> entities) {
        EntityManager manager = copies;
        String joins =
                fetched.stream().map(path -> " left join fetch e." + path).collect(Collectors.joining());
        return manager.createQuery(
                        "select e from " + persister.getEntityName() + " e" + joins + " where e in :entities")
                .setParameter(
                        "entities",
                        entities.stream().map(LoadedEntity::instance).toList())
                // An empty graph leaves eager associations unloaded.
                .setHint("jakarta.persistence.fetchgraph", manager.createEntityGraph(persister.getMappedClass()))
                .getResultList();
    }
}
