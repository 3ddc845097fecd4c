package io.github.redislock.internal.aop;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses a value whose text would differ from that of an equal value, in this JVM or in another. Such a value is not
 * sorted or rewritten, because instances of an earlier release would then use another name.
 */
final class StableText {
    private final String label;
    private final String text;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    private StableText(String label, String text) {
        this.label = label;
        this.text = text;
    }

    /** @param text what the value was printed as */
    static void require(String label, @Nullable Object value, String text) {
        if (value != null && !isPlain(value)) {
            new StableText(label, text).check(value, true);
        }
    }

    /** @param printed whether the value is known to be in the text; a field may have been left out of it */
    private void check(Object value, boolean printed) {
        if (isPlain(value) || !seen.add(value)) {
            return;
        }
        // Check the text and not the class, because a lazy-loading proxy always overrides toString.
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            if ((type != Object.class || type == value.getClass()) && text.contains(type.getName() + '@')) {
                throw new IllegalArgumentException(label + " gave a " + type.getTypeName()
                        + ", which has no toString of its own, so equal values would get different locks. Use its id");
            }
        }
        if (value instanceof Collection<?> || value instanceof Map<?, ?> || value instanceof Object[]) {
            checkContainer(value, printed);
        } else if (value instanceof Optional<?> optional) {
            optional.ifPresent(content -> check(content, printed));
        } else if (printed || text.contains(value.getClass().getSimpleName())) {
            fieldsOf(value).forEach(field -> check(field, false));
        }
    }

    private void checkContainer(Object container, boolean printed) {
        // Looking into a collection of another library could load it from a database.
        if (!printed && (!isJdk(container) || !(text.contains("[") || text.contains("{")))) {
            return;
        }
        if (hasNoOrder(container) && (printed || text.contains(container.toString()))) {
            throw new IllegalArgumentException(label + " gave a " + (container instanceof Set<?> ? "Set" : "Map")
                    + " with no fixed order, so equal values would get different locks. Use each for one lock per"
                    + " element, or pass a sorted collection");
        }
        List<Collection<?>> groups = container instanceof Map<?, ?> map
                ? List.of(map.keySet(), map.values())
                : List.of(
                        container instanceof Collection<?> collection
                                ? collection
                                : Arrays.asList(ObjectUtils.toObjectArray(container)));
        for (Collection<?> group : groups) {
            for (Object element : group) {
                if (element != null) {
                    check(element, printed);
                }
            }
        }
    }

    private static boolean hasNoOrder(Object container) {
        if (container instanceof Set<?> set) {
            return set.size() > 1 && !(set instanceof SortedSet<?> || set instanceof EnumSet<?>);
        }
        return container instanceof Map<?, ?> map
                && map.size() > 1
                && !(map instanceof SortedMap<?, ?> || map instanceof EnumMap<?, ?>);
    }

    private static List<Object> fieldsOf(Object value) {
        List<Object> values = new ArrayList<>();
        if (!isJdk(value)) {
            ReflectionUtils.doWithFields(
                    value.getClass(),
                    field -> Optional.ofNullable(field.get(value)).ifPresent(values::add),
                    field -> !Modifier.isStatic(field.getModifiers())
                            && !field.isSynthetic()
                            && field.trySetAccessible());
        }
        return values;
    }

    private static boolean isPlain(Object value) {
        return value instanceof String || value instanceof Number || value instanceof Enum<?>;
    }

    private static boolean isJdk(Object value) {
        return value.getClass().getName().startsWith("java.");
    }
}
