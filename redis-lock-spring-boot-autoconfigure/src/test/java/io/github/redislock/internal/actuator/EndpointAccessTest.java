package io.github.redislock.internal.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.autoconfigure.Applications;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class EndpointAccessTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private final ApplicationContextRunner runner = Applications.on(REDIS.port());

    @Test
    void thereIsNoEndpointUntilItIsExposed() {
        runner.run(context ->
                assertThat(context).hasSingleBean(RedisLockTemplate.class).doesNotHaveBean(RedisLocksEndpoint.class));
    }

    @Test
    void thereIsNoEndpointWhileLocksAreDisabled() {
        runner.withPropertyValues("management.endpoints.web.exposure.include=*", "redis-lock.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(RedisLocksEndpoint.class));
    }

    @Test
    void exposingEverythingDoesNotAllowRevoking() {
        runner.withPropertyValues(
                        "management.endpoints.web.exposure.include=*",
                        "management.endpoints.access.default=UNRESTRICTED")
                .run(context -> {
                    context.getBean(RedisLockTemplate.class).tryLock("item", "request-7", Duration.ofMinutes(5));

                    var reply = context.getBean(RedisLocksEndpoint.class).revoke("item", "request-7", null);

                    assertThat(reply.getStatus()).isEqualTo(403);
                    assertThat(reply.getBody().toString()).contains("management.endpoint.redislocks.allow-revoke");
                    assertThat(REDIS.command("GET", "lock:item")).isEqualTo("request-7");
                });
    }
}
