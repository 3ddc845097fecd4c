package io.github.redislock.internal.front;

import io.github.redislock.LockNameMapper;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.store.LockKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The names of one lock.
 *
 * @param keys sorted and distinct
 * @param mapped what the mapper made of each name that the caller gave; null while the mapper is still to be applied
 */
record LockNames(List<LockKey> keys, @Nullable Map<String, String> mapped) {

    static LockNames given(List<LockKey> keys) {
        return new LockNames(keys, null);
    }

    static String map(@Nullable LockNameMapper mapper, String name) {
        if (mapper == null) {
            return name;
        }
        String result = mapper.map(name);
        try {
            return Checks.name(result);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The LockNameMapper gave no valid name for lock " + Text.quote(name) + ". " + e.getMessage(), e);
        }
    }

    LockNames mappedBy(@Nullable LockNameMapper mapper) {
        if (mapped != null || mapper == null) {
            return this;
        }
        Map<String, String> results = new HashMap<>();
        Set<LockKey> mappedKeys = new TreeSet<>();
        for (LockKey key : keys) {
            String name = map(mapper, key.name());
            results.put(key.name(), name);
            mappedKeys.add(new LockKey(key.prefix(), name));
        }
        return new LockNames(List.copyOf(mappedKeys), results);
    }

    LockNames unmapped() {
        return mapped == null ? new LockNames(keys, Map.of()) : this;
    }

    LockNames withPrefix(String prefix) {
        return new LockNames(
                keys.stream().map(key -> new LockKey(prefix, key.name())).toList(), mapped);
    }
}
