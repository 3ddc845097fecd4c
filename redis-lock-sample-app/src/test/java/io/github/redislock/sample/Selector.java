package io.github.redislock.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.YamlMapFactoryBean;
import org.springframework.core.io.FileSystemResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A metric that a PromQL expression reads, with the label values that it asks for exactly. */
record Selector(String metric, List<String> labels) {
    private static final Pattern NOT_METRICS =
            Pattern.compile("\\[[^]]*]|(\\w+\\s+)?\\b(by|without)\\s*\\([^)]*\\)|\\w+\\s*\\(|\\b(and|or|unless)\\b");
    private static final Pattern SELECTOR = Pattern.compile("\\b([a-zA-Z_][\\w:]*)(\\{[^}]*})?");
    private static final Pattern EXACT_LABEL = Pattern.compile("\\w+=\"[^\"$]*\"");

    /** Reads every {@code expr} of a Grafana dashboard or a Prometheus rules file. */
    static List<Selector> allIn(Path file) throws IOException {
        JsonNode tree;
        if (file.toString().endsWith(".json")) {
            tree = JsonMapper.shared().readTree(Files.readString(file));
        } else {
            YamlMapFactoryBean yaml = new YamlMapFactoryBean();
            yaml.setResources(new FileSystemResource(file));
            tree = JsonMapper.shared().valueToTree(yaml.getObject());
        }
        return tree.findValuesAsString("expr").stream().flatMap(Selector::allIn).toList();
    }

    private static Stream<Selector> allIn(String expression) {
        return SELECTOR.matcher(NOT_METRICS.matcher(expression).replaceAll(" "))
                .results()
                .map(found -> new Selector(
                        found.group(1),
                        EXACT_LABEL
                                .matcher(Objects.toString(found.group(2), ""))
                                .results()
                                .map(MatchResult::group)
                                .toList()));
    }

    /** Whether it selects this line of Prometheus's text format. */
    boolean selects(String line) {
        return line.split("[{ ]", 2)[0].equals(metric) && labels.stream().allMatch(line::contains);
    }
}
