package io.github.redislock.spring.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps the manual's examples compiled and run: each Java block must stand in the test sources of some module. Whitespace,
 * line comments and imports do not count, and a line of {@code // ...} stands for any code.
 */
class ManualTest {
    private static final Path ROOT = Path.of("..", "..");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\\s*$(.*?)^ *```");
    private static final Pattern GAP = Pattern.compile("(?m)^\\s*// \\.\\.\\.\\s*$");
    private static final Pattern IGNORED = Pattern.compile("(?m)^\\s*import .*;|(?<!\\S)//.*|\\s");

    @Test
    void everyJavaBlockStandsInATest() throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path source : testSources()) {
            sources.add(code(Files.readString(source)));
        }
        List<String> missing = new ArrayList<>();
        for (Path page : pages()) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .map(block -> block.group(1))
                    .filter(block -> sources.stream().noneMatch(source -> holds(source, block)))
                    .forEach(block -> missing.add(ROOT.relativize(page) + ":" + block));
        }
        assertThat(missing).as("examples that no test holds").isEmpty();
    }

    @Test
    void anExampleThatDriftedIsNoticed() {
        String source = code("int a = 1;\nint b = 2; // two\nint c = 3;");

        assertThat(holds(source, "import x.Y;\nint a=1; // one\n// ...\nint c = 3;"))
                .isTrue();
        assertThat(holds(source, "int a = 1;\nint c = 3;")).isFalse();
        assertThat(holds(source, "int c = 3;\n// ...\nint a = 1;")).isFalse();
    }

    private static boolean holds(String source, String block) {
        int from = 0;
        for (String piece : GAP.splitAsStream(block).map(ManualTest::code).toList()) {
            int at = source.indexOf(piece, from);
            if (at < 0) {
                return false;
            }
            from = at + piece.length();
        }
        return true;
    }

    private static String code(String text) {
        return IGNORED.matcher(text).replaceAll("");
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT, 3)) {
            return files.filter(file -> file.equals(ROOT.resolve("README.md")) || file.startsWith(ROOT.resolve("docs")))
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    private static List<Path> testSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> modules = Files.walk(ROOT, 2)) {
            for (Path tests : modules.map(module -> module.resolve("src/test/java"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(tests)) {
                    files.filter(Files::isRegularFile).forEach(sources::add);
                }
            }
        }
        return sources;
    }
}
