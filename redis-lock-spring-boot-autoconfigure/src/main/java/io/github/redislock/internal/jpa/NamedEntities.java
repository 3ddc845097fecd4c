package io.github.redislock.internal.jpa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.hibernate.Hibernate;
import org.jspecify.annotations.Nullable;

/**
 * Guesses from a lock's names which entities it is for. A wrong guess can cause an error at the flush, but never a lost
 * update.
 */
final class NamedEntities {
    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{N}]+");

    private NamedEntities() {}

    /**
     * Chooses the entities whose id is part of a name. If there are none, it chooses those with another such attribute.
     * It adds the entities that they refer to.
     */
    @SuppressWarnings("IdentityHashMapUsage")
    static List<LoadedEntity> choose(List<LoadedEntity> all, List<String> names, int limit) {
        Set<String> parts = new HashSet<>(names);
        for (String name : names) {
            parts.addAll(List.of(name.split(":")));
            parts.addAll(List.of(SEPARATORS.split(name)));
        }
        List<LoadedEntity> named =
                all.stream().filter(entity -> isIn(parts, entity.id())).toList();
        if (named.isEmpty()) {
            named = all.stream()
                    .filter(entity -> Arrays.stream(entity.loadedValues()).anyMatch(value -> isIn(parts, value)))
                    .toList();
        }
        Map<Object, LoadedEntity> unvisited = new IdentityHashMap<>(all.size());
        all.forEach(entity -> unvisited.put(entity.instance(), entity));
        List<LoadedEntity> chosen = new ArrayList<>();
        Consumer<Object> visit = value -> {
            LoadedEntity entity = chosen.size() < limit && Hibernate.isInitialized(value)
                    ? unvisited.remove(Hibernate.unproxy(value))
                    : null;
            if (entity != null) {
                chosen.add(entity);
            }
        };
        named.forEach(entity -> visit.accept(entity.instance()));
        for (int i = 0; i < chosen.size() && chosen.size() < limit; i++) {
            for (Object value : chosen.get(i).loadedValues()) {
                if (value instanceof Collection<?> elements && Hibernate.isInitialized(value)) {
                    elements.forEach(visit);
                } else if (value instanceof Map<?, ?> map && Hibernate.isInitialized(value)) {
                    map.values().forEach(visit);
                } else {
                    visit.accept(value);
                }
            }
        }
        return chosen;
    }

    private static boolean isIn(Set<String> parts, @Nullable Object value) {
        return (value instanceof String || value instanceof Number || value instanceof UUID)
                && parts.contains(value.toString());
    }
}
