package io.github.redislock.sample.demo.launch;

import io.github.redislock.sample.SampleApplication;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The same application in a second JVM, on a free port. It lives as long as its standard input is open. */
public final class InstanceB {
    /** Holds {@code B} in instance B, and is unset in instance A. */
    public static final String NAME_PROPERTY = "sample.instance";

    /** The embedded Redis, which B ends if instance A cannot. */
    static final String REDIS_PID = "SAMPLE_REDIS_PID";

    static final String READY = "Listening on port ";

    private InstanceB() {}

    public static void main(String[] args) {
        Thread watch = new Thread(InstanceB::endWithInstanceA, "instance-a-watch");
        watch.setDaemon(true);
        watch.start();
        Map<String, Object> differences = Map.of(NAME_PROPERTY, "B", "server.port", 0, "spring.sql.init.mode", "never");
        SpringApplication application = new SpringApplication(SampleApplication.class);
        application.setMainApplicationClass(SampleApplication.class);
        application.addInitializers(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("instanceB", differences)));
        ConfigurableApplicationContext context = application.run(args);
        System.out.println(READY + context.getEnvironment().getProperty("local.server.port"));
    }

    /** The pipe closes however instance A ends, even if it is killed. */
    private static void endWithInstanceA() {
        Optional<ProcessHandle> redis =
                Optional.ofNullable(System.getenv(REDIS_PID)).map(Long::valueOf).flatMap(ProcessHandle::of);
        try {
            System.in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            redis.ifPresent(ProcessHandle::destroyForcibly);
            System.exit(0);
        }
    }
}
