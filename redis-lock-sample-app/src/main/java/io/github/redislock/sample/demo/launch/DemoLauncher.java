package io.github.redislock.sample.demo.launch;

import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.event.ApplicationContextInitializedEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationListener;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * Starts the servers that were not configured, and instance B. It is a listener and not a bean, because the servers'
 * addresses must be in the environment before any bean reads it.
 */
public class DemoLauncher implements ApplicationListener<ApplicationContextInitializedEvent> {

    @Override
    public void onApplicationEvent(ApplicationContextInitializedEvent event) {
        GenericApplicationContext context = (GenericApplicationContext) event.getApplicationContext();
        if (context.getEnvironment().containsProperty(InstanceB.NAME_PROPERTY)
                || Boolean.getBoolean(AbstractAotProcessor.AOT_PROCESSING)) {
            return;
        }
        try {
            launch(context, event.getArgs());
        } catch (IOException | SQLException e) {
            throw new IllegalStateException("Could not start the demo's servers: " + e.getMessage(), e);
        }
    }

    private static void launch(GenericApplicationContext context, String[] args) throws IOException, SQLException {
        ConfigurableEnvironment environment = context.getEnvironment();
        Map<String, Object> settings = new HashMap<>();
        String redis = "as set in spring.data.redis.*";
        String database = "as set in spring.datasource.*";

        if (!Binder.get(environment)
                .bind("spring.data.redis", Bindable.mapOf(String.class, Object.class))
                .isBound()) {
            EmbeddedRedis server = stopWith(context, new EmbeddedRedis());
            settings.putAll(server.settings());
            redis = server.toString();
        }
        if (!environment.containsProperty("spring.datasource.url")) {
            EmbeddedDatabase server = stopWith(context, new EmbeddedDatabase());
            settings.putAll(server.settings());
            database = server.toString();
        }
        environment.getPropertySources().addFirst(new MapPropertySource("embeddedServers", settings));

        InstanceProcess instanceB = stopWith(context, new InstanceProcess(args, settings));
        context.getBeanFactory()
                .registerSingleton(
                        "deployment",
                        new Deployment(redis, settings.containsKey(InstanceB.REDIS_PID), database, instanceB));
    }

    /** What is registered first is destroyed last, after a failed start too. */
    private static <T extends DisposableBean> T stopWith(GenericApplicationContext context, T part) {
        context.getDefaultListableBeanFactory()
                .registerDisposableBean(part.getClass().getName(), part);
        return part;
    }
}
