package io.github.redislock.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The installed programs that the wide tests need. */
final class Programs {
    /** Neither PostgreSQL nor Chromium's sandbox will run as root, as tests in a container often do. */
    static final boolean ROOT = System.getProperty("user.name").equals("root");

    private Programs() {}

    static Path find(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new AssertionError("This test needs " + name + " on PATH"));
    }

    /** Runs a command to its successful end, and returns its output. */
    static String run(Path directory, List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as("the exit code of %s:%n%s", command, output)
                .isZero();
        return output.strip();
    }
}
