package io.github.redislock.benchmarks;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;

/** This library as Spring Boot sets it up. Each client first proves that the feature it measures is at work. */
final class BootClients {

    private static final String WITHOUT_DATABASE =
            "spring.autoconfigure.exclude=org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";
    private static final String WITHOUT_METRICS = WITHOUT_DATABASE + ","
            + "org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration,"
            + "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration,"
            + "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration";

    private BootClients() {}

    static Client annotated(Address address) {
        return onService(address, service -> (request, work) -> service.run(request.name(), work));
    }

    static Client annotatedFuture(Address address) {
        return onService(address, service -> new AsyncClient((request, work) -> service.future(request.name(), work)));
    }

    static Client annotatedMono(Address address) {
        return onService(
                address,
                service -> new AsyncClient(
                        (request, work) -> service.mono(request.name(), work).toFuture()));
    }

    private static Client onService(Address address, Function<Service, Client> form) {
        ApplicationContext context = start(address, WITHOUT_METRICS);
        Client client = form.apply(context.getBean(Service.class));
        RedisLockOperations locks = context.getBean(RedisLockOperations.class);
        try {
            client.hold(
                    new Request(Mode.EXCLUSIVE, List.of("proof")),
                    () -> Assert.state(locks.holder("service:proof").isPresent(), "The method ran unlocked"));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        return client;
    }

    /** With a Prometheus registry, and no tracer. */
    static Client metered(Address address) {
        ApplicationContext context = start(address, WITHOUT_DATABASE);
        TemplateClient client = new TemplateClient(context.getBean(RedisLockOperations.class));
        client.hold(new Request(Mode.EXCLUSIVE, List.of("proof")), () -> {});
        boolean recorded = context.getBean(MeterRegistry.class).getMeters().stream()
                .anyMatch(meter -> meter.getId().getName().startsWith("redis.lock")
                        && meter instanceof Timer timer
                        && timer.count() > 0);
        Assert.state(recorded, "No metrics were recorded");
        return client;
    }

    private static ApplicationContext start(Address address, String... properties) {
        return new SpringApplicationBuilder(Service.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties("spring.data.redis.host=" + Address.HOST, "spring.data.redis.port=" + address.port())
                .properties(properties)
                .run();
    }

    @EnableAutoConfiguration
    static class Service {

        @RedisLocked(name = "service", key = "#id")
        public void run(String id, Runnable work) {
            work.run();
        }

        @RedisLocked(name = "service", key = "#id")
        public CompletableFuture<Void> future(String id, Runnable work) {
            return CompletableFuture.runAsync(work, Runnable::run);
        }

        @RedisLocked(name = "service", key = "#id")
        public Mono<Void> mono(String id, Runnable work) {
            return Mono.fromRunnable(work);
        }
    }
}
