package io.github.redislock.sample.demo.launch;

import io.github.redislock.sample.SampleApplication;
import java.io.IOException;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The same application in a second JVM, on a free port. It lives as long as its standard input is open. */
public final class InstanceB {
    /** Holds {@code B} in instance B, and is unset in instance A. */
    public static final String NAME_PROPERTY = "sample.instance";

    static final String READY = "Listening on port ";

    private InstanceB() {}

    public static void main(String[] args) throws IOException {
        Map<String, Object> differences = Map.of(NAME_PROPERTY, "B", "server.port", 0, "spring.sql.init.mode", "never");
        SpringApplication application = new SpringApplication(SampleApplication.class);
        application.setMainApplicationClass(SampleApplication.class);
        application.addInitializers(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("instanceB", differences)));
        ConfigurableApplicationContext context = application.run(args);
        System.out.println(READY + context.getEnvironment().getProperty("local.server.port"));

        // The pipe closes however instance A ends, even if it is killed.
        System.in.readAllBytes();
        System.exit(0);
    }
}
