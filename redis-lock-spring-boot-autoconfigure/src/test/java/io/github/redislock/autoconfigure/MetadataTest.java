package io.github.redislock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Keeps the generated metadata, the check for unknown keys and the manual in step. */
class MetadataTest {
    private final List<Map<String, Object>> properties = JsonPath.read(
            Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json")),
            "$.properties[?(@.name =~ /redis-lock.*/)]");

    MetadataTest() throws IOException {}

    @Test
    void everyKnownKeyIsDescribed() {
        assertThat(properties)
                .allSatisfy(property ->
                        assertThat((String) property.get("description")).endsWith("."))
                .extracting(property -> property.get("name"))
                .containsExactlyInAnyOrderElementsOf(SettingNames.ALL.stream()
                        .map(name -> "redis-lock." + name)
                        .toList());
    }

    @Test
    void theManualGivesEachSettingAndItsDefault() throws IOException {
        String page = Files.readString(Path.of("../docs/settings.md"));

        assertThat(properties).isNotEmpty().allSatisfy(property -> {
            String name = property.get("name").toString().substring("redis-lock.".length());
            Object value = property.get("defaultValue");
            assertThat(page).contains("| `" + name + "` | " + (value == null ? "unset" : "`" + value + "`"));
        });
    }
}
