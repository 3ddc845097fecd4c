package io.github.redislock.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The released library, built from git history by its own build, and a program compiled against it. */
final class Release {

    private static final String COMMIT = "9b87df0";
    private static final String LIBRARY = "redis-lock-spring-boot-autoconfigure";

    private final Path tree = Path.of("target", "release-" + COMMIT).toAbsolutePath();
    private final Path library = tree.resolve(LIBRARY).resolve("target/classes");
    private final Path program = tree.resolve("program");

    Release() throws Exception {
        Files.createDirectories(program);
        // A shallow clone lacks the commit: "git fetch --unshallow" gets it.
        run(
                Path.of("../.."),
                "git",
                "archive",
                "--output",
                tree.resolve("sources.tar").toString(),
                COMMIT);
        run(tree, "tar", "-xf", "sources.tar");
        run(
                tree,
                Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
                "-B",
                "-q",
                "-Dquick",
                "-Dmaven.repo.local=" + System.getProperty("maven.repository"),
                "-pl",
                LIBRARY,
                "-am",
                "compile");
        String[] arguments = {
            "-parameters",
            "-proc:none",
            "-cp",
            classPath(library),
            "-d",
            program.toString(),
            "src/test/resources/ReleasedProgram.java"
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    ChildJvm startOnReleasedLibrary(RedisServer redis) throws URISyntaxException {
        return start(library, redis);
    }

    ChildJvm startOnTodaysLibrary(RedisServer redis) throws URISyntaxException {
        return start(todaysLibrary(), redis);
    }

    private ChildJvm start(Path withLibrary, RedisServer redis) throws URISyntaxException {
        return ChildJvm.start(new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath(withLibrary),
                "ReleasedProgram",
                "--spring.data.redis.host=" + RedisServer.HOST,
                "--spring.data.redis.port=" + redis.port()));
    }

    /** This library in place of today's, and none of the other lock libraries, which would configure themselves. */
    private String classPath(Path withLibrary) throws URISyntaxException {
        Path todays = todaysLibrary();
        Stream<Path> others = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(entry -> !entry.equals(todays))
                .filter(entry -> !entry.getFileName().toString().matches(".*(lock4j|redisson|integration|shedlock).*"));
        return Stream.concat(Stream.of(program, withLibrary), others)
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Path todaysLibrary() throws URISyntaxException {
        return Path.of(RedisLockTemplate.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    }

    private static void run(Path directory, String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s%n%s", List.of(command), output).isZero();
    }
}
