package io.github.redislock.internal.aop;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * Turns values into parts of a name. It refuses values that could give two callers different locks for the same thing.
 */
final class KeyParts {

    private KeyParts() {}

    static String text(String label, @Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            return text(label, optional.orElse(null));
        }
        if (value == null) {
            throw new IllegalArgumentException(label + " gave null");
        }
        String text = value.toString();
        if (text == null || text.isBlank()) {
            throw new IllegalArgumentException(label + " gave a blank value");
        }
        StableText.require(label, value, text);
        return text;
    }

    /**
     * The elements of a collection or array, or else the value alone. Other iterables, such as a path, count as one
     * value.
     */
    static Collection<?> elements(@Nullable Object value) {
        if (value instanceof Collection<?> collection) {
            return collection;
        }
        return ObjectUtils.isArray(value)
                ? Arrays.asList(ObjectUtils.toObjectArray(value))
                : Collections.singleton(value);
    }
}
