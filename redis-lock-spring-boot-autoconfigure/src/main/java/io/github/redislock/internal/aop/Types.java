package io.github.redislock.internal.aop;

import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Recognises types by name, because their libraries are optional. */
final class Types {

    private Types() {}

    static boolean isA(@Nullable Class<?> type, Set<String> names) {
        return type != null
                && (names.contains(type.getName())
                        || isA(type.getSuperclass(), names)
                        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> isA(parent, names)));
    }

    /** Also finds an annotation on a supertype or an overridden method, and on another annotation. */
    static boolean isAnnotated(AnnotatedElement element, Set<String> names) {
        return names.stream().anyMatch(MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY)::isPresent);
    }
}
