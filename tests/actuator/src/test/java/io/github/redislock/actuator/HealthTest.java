package io.github.redislock.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.RedisServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

class HealthTest {

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void isDownWithAReasonWhileLivenessAndReadinessStayUp() {
        try (var application = start("management.endpoint.health.probes.enabled=true")) {
            assertThat(health(application, "redisLock")).startsWith("200").contains("UP");

            redis.command("ACL", "SETUSER", "default", "-evalsha", "-eval");

            assertThat(health(application, "redisLock")).startsWith("503").contains("DOWN", "reason", "NOPERM");
            assertThat(health(application, "liveness")).startsWith("200");
            assertThat(health(application, "readiness")).startsWith("200");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"management.health.redislock.enabled=false", "management.health.defaults.enabled=false"})
    void canBeTurnedOff(String property) {
        try (var application = start(property)) {
            assertThat(health(application, "redisLock")).startsWith("404");
        }
    }

    private ConfigurableApplicationContext start(String property) {
        return new SpringApplicationBuilder(Plain.class)
                .properties(
                        "spring.data.redis.url=redis://" + redis.address(),
                        "server.address=" + RedisServer.HOST,
                        "server.port=0",
                        "management.endpoint.health.show-details=always",
                        property)
                .run();
    }

    private static String health(ConfigurableApplicationContext application, String part) {
        String port = application.getEnvironment().getProperty("local.server.port");
        return RestClient.create()
                .get()
                .uri("http://" + RedisServer.HOST + ":" + port + "/actuator/health/" + part)
                .exchange((request, reply) -> reply.getStatusCode().value() + " " + reply.bodyTo(String.class));
    }

    @EnableAutoConfiguration
    static class Plain {}
}
