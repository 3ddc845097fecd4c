package io.github.redislock.autoconfigure;

import io.github.redislock.internal.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Refuses keys that would otherwise be silently ignored. Boot's own check for unknown fields skips system properties
 * and environment variables, and suggests no correction.
 */
final class SettingNames {
    static final String PREFIX = "redis-lock";

    static final List<String> ALL = List.of(
            "enabled",
            "key-prefix",
            "ttl",
            "auto-renew",
            "retry.timeout",
            "retry.interval",
            "retry.max-attempts",
            "hold-at-most",
            "interrupt-on-loss",
            "command-timeout",
            "shutdown-timeout",
            "max-turn",
            "long-hold-warning",
            "hand-off",
            "replica-ack",
            "observations",
            "commit-guard.enabled",
            "commit-guard.initialize-schema",
            "commit-guard.cleanup-interval",
            "commit-guard.transaction-managers");

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of(PREFIX);

    private SettingNames() {}

    static void check(Environment environment) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource variables) {
                List.of(variables.getPropertyNames()).forEach(SettingNames::checkVariable);
            } else if (source instanceof IterableConfigurationPropertySource keys) {
                keys.filter(ROOT::isAncestorOf).forEach(key -> checkKey(key, source.getConfigurationProperty(key)));
            }
        }
    }

    private static void checkKey(ConfigurationPropertyName key, @Nullable ConfigurationProperty property) {
        // A YAML section whose lines are all commented out appears as a key of its own.
        boolean empty = property == null || "".equals(property.getValue());
        if (ALL.stream()
                .map(ROOT::append)
                .anyMatch(name -> name.equals(key)
                        || (name.isParentOf(key) && key.isLastElementIndexed())
                        || (empty && key.isParentOf(name)))) {
            return;
        }
        String fix = resembling(key.toString())
                .map(name -> "Did you mean " + PREFIX + "." + name + "?")
                .orElse("The settings under " + PREFIX + " are " + String.join(", ", ALL));
        throw new IllegalArgumentException(Text.quote(key.toString()) + " is not a setting. " + fix);
    }

    /**
     * Others use this prefix too: Kubernetes sets REDIS_LOCK_PORT and more for a service named redis-lock. So only a
     * name that is close to a setting is refused, such as a mix of the two spellings that Boot reads.
     */
    private static void checkVariable(String variable) {
        if (!letters(variable).startsWith(letters(PREFIX))) {
            return;
        }
        resembling(variable).ifPresent(name -> {
            String dashed = (PREFIX + "_" + name).replace('.', '_').toUpperCase(Locale.ROOT);
            String spelling = dashed.replace('-', '_');
            boolean read = variable.equalsIgnoreCase(spelling)
                    || variable.equalsIgnoreCase(dashed.replace("-", ""))
                    || ConfigurationPropertyName.adapt(variable, '.').equals(ROOT.append(name));
            if (!read) {
                throw new IllegalArgumentException("The environment variable " + Text.quote(variable)
                        + " is not a setting. Did you mean " + spelling + ", for " + PREFIX + "." + name + "?");
            }
        });
    }

    private static Optional<String> resembling(String key) {
        String typed = letters(key).substring(letters(PREFIX).length());
        return ALL.stream()
                // Two edits would turn URL or TLS into TTL.
                .filter(name -> edits(typed, letters(name)) <= (name.length() > 4 ? 2 : 1))
                .min(Comparator.comparingInt(name -> edits(typed, letters(name))));
    }

    private static String letters(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
    }

    /** The Levenshtein distance. */
    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] above = row.clone();
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int replacing = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(replacing, Math.min(above[j + 1], row[j]) + 1);
            }
        }
        return row[to.length()];
    }
}
