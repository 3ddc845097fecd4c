package io.github.redislock.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.faultrun.fault.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Patched copies of the library's own source, in a directory that comes first on the workers' class path. */
final class Shadow {
    private static final Path LIBRARY = Path.of("..", "..", "redis-lock-spring-boot-autoconfigure", "src", "main");
    private static final String INTERNAL = "io/github/redislock/internal/";

    private final Path directory;

    Shadow(Path directory) {
        this.directory = directory;
    }

    Shadow script(String file, String right, String wrong) throws IOException {
        patch("resources", file, right, wrong);
        return this;
    }

    Shadow source(String file, String right, String wrong) throws IOException {
        String copy = patch("java", file, right, wrong).toString();
        String classPath = Build.unchanged().classPath();
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-cp", classPath, copy))
                .as("the compiler's exit code")
                .isZero();
        return this;
    }

    Build build() {
        return Build.unchanged().shadowedBy(directory);
    }

    private Path patch(String root, String file, String right, String wrong) throws IOException {
        String text = Files.readString(LIBRARY.resolve(root).resolve(INTERNAL + file));
        assertThat(text).as("%s, where the bug is to be planted", file).containsOnlyOnce(right);
        Path copy = directory.resolve(INTERNAL + file);
        Files.createDirectories(copy.getParent());
        return Files.writeString(copy, text.replace(right, wrong));
    }
}
