package io.github.redislock.spring;

import static org.awaitility.Awaitility.await;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A Redis for one test class, the applications under test, and a rival instance. */
public final class TestRedis implements BeforeAllCallback, AfterAllCallback {
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private RedisServer server;
    private LettuceConnectionFactory factory;
    private RedisLockTemplate rival;

    @Override
    public void beforeAll(ExtensionContext context) {
        server = RedisServer.start();
        open.push(server);
        factory = connect(server.port());
        open.push(factory::destroy);
        rival = new RedisLockTemplate(factory);
        open.push(rival);
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    public static LettuceConnectionFactory connect(int port) {
        LettuceConnectionFactory factory = new LettuceConnectionFactory(RedisServer.HOST, port);
        factory.afterPropertiesSet();
        return factory;
    }

    public static void eventually(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE)
                .until(condition);
    }

    /** An application with only the annotation's configuration and a template of its own. */
    public ConfigurableApplicationContext start(Class<?>... beans) {
        return start(context -> {}, beans);
    }

    public ConfigurableApplicationContext start(Consumer<AnnotationConfigApplicationContext> setUp, Class<?>... beans) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        open.push(context);
        context.register(beans);
        context.register(RedisLockedAutoConfiguration.class);
        context.registerBean(RedisLockTemplate.class, () -> new RedisLockTemplate(factory));
        setUp.accept(context);
        context.refresh();
        return context;
    }

    /** An application with all of Boot's auto-configuration, and so an H2 database of its own. */
    public ConfigurableApplicationContext boot(Class<?>... beans) {
        return boot(Map.of(), beans);
    }

    public ConfigurableApplicationContext boot(Map<String, Object> properties, Class<?>... beans) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(beans)
                .sources(AutoConfigured.class)
                .web(WebApplicationType.NONE)
                .properties("spring.data.redis.host=" + RedisServer.HOST, "spring.data.redis.port=" + server.port())
                .properties(properties)
                .properties("spring.main.banner-mode=off")
                .run();
        open.push(context);
        return context;
    }

    public RedisServer server() {
        return server;
    }

    public RedisLockOperations rival() {
        return rival;
    }

    public boolean isHeld(String name) {
        return server.command("EXISTS", "lock:" + name).equals(1L);
    }

    public List<String> keys(String pattern) {
        return ((List<?>) server.command("KEYS", pattern))
                .stream().map(String::valueOf).sorted().toList();
    }

    /** Deletes the lease's key, and returns once its next renewal has noticed. */
    public void lose(Lease lease) {
        server.command("DEL", "lock:" + lease.name());
        eventually(() -> !lease.isHeld());
    }

    /** Boot 3 would configure R2DBC and Hibernate just for being on the class path. */
    @EnableAutoConfiguration(
            excludeName = {
                "org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration",
                "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration"
            })
    static class AutoConfigured {}
}
