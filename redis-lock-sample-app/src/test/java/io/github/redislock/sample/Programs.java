package io.github.redislock.sample;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The installed programs that the wide tests need. */
final class Programs {
    /** Chromium's sandbox will not run as root, as tests in a container often do. */
    static final boolean ROOT = System.getProperty("user.name").equals("root");

    private Programs() {}

    static Path find(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new AssertionError("This test needs " + name + " on PATH"));
    }
}
