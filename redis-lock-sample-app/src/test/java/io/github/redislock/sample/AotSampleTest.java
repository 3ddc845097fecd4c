package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;

/**
 * The sample in Spring's AOT mode on the JVM. It takes the two steps of {@code spring-boot:process-aot} itself, because
 * that goal writes proxy classes to {@code target/classes}, where every later run would find them.
 */
@Tag("wide")
class AotSampleTest extends SampleContract {

    @BeforeAll
    void start(@TempDir Path generated) throws Exception {
        Path sources = generated.resolve("sources");
        String classes = generated.resolve("classes").toString();
        String classPath = classes + File.pathSeparator + System.getProperty("java.class.path");

        String main = SampleApplication.class.getName();
        try (ChildJvm processor = ChildJvm.start(
                SpringApplicationAotProcessor.class, main, sources.toString(), classes, classes, "sample", "sample")) {
            assertThat(processor.awaitExit()).as("AOT processing").isZero();
        }
        try (Stream<Path> files = Files.walk(sources)) {
            String[] arguments = Stream.concat(
                            Stream.of("-proc:none", "-parameters", "-cp", classPath, "-d", classes),
                            files.filter(Files::isRegularFile).map(Path::toString))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .as("compiling the generated code")
                    .isZero();
        }
        sample = Sample.start(
                List.of("-cp", classPath, "-Dspring.aot.enabled=true"), "--logging.level." + main + "=info");
    }

    @Override
    int redisPort() {
        return sample.port("Redis");
    }

    @Test
    void bothInstancesRunTheGeneratedCode() {
        assertThat(sample.output().lines().filter(line -> line.contains("Starting AOT-processed SampleApplication")))
                .hasSize(2);
    }
}
