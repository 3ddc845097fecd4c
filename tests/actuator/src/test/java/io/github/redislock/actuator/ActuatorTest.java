package io.github.redislock.actuator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.fixtures.RedisServer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ActuatorTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final JsonMapper JSON = new JsonMapper();
    private static final List<MutableSpan> SPANS = new CopyOnWriteArrayList<>();

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    private static final ConfigurableApplicationContext SHOP = new SpringApplicationBuilder(Shop.class)
            .properties(
                    "spring.application.name=shop",
                    "spring.data.redis.host=" + RedisServer.HOST,
                    "spring.data.redis.port=" + REDIS.port(),
                    "server.address=" + RedisServer.HOST,
                    "server.port=0",
                    "server.max-http-request-header-size=16KB",
                    "management.endpoints.web.exposure.include=redislocks,prometheus",
                    "management.endpoint.redislocks.allow-revoke=true",
                    "management.tracing.sampling.probability=1")
            .run();

    private final RedisLockTemplate locks = SHOP.getBean(RedisLockTemplate.class);

    @ParameterizedTest
    @ValueSource(strings = {"item:42", "files/2027/report.json"})
    void saysWhoHoldsAName(String name) throws Exception {
        assertThat(json("/" + name).get("held").asBoolean()).isFalse();

        try (Lease lease = locks.acquire(name)) {
            JsonNode holder = json("/" + name);

            assertThat(holder.get("name").asString()).isEqualTo(name);
            assertThat(holder.get("kind").asString()).isEqualTo("exclusive");
            assertThat(holder.get("token").asString()).isEqualTo(REDIS.command("GET", "lock:" + name));
            assertThat(holder.get("application").asString()).isEqualTo("shop");
            assertThat(holder.get("host").asString()).isNotBlank();
            assertThat(holder.get("pid").asLong())
                    .isEqualTo(ProcessHandle.current().pid());
            assertThat(Instant.parse(holder.get("acquiredAt").asString()))
                    .isBetween(Instant.now().minusSeconds(120), Instant.now());
            assertThat(holder.get("ttlMillis").asLong()).isBetween(1L, 30_000L);
        }
    }

    static Stream<String> awkwardNames() {
        return Stream.of("a//b/", "..", "a;b=c", "a,b", " 100% {x} \"y\" \\ +&#?", "订单\n42", "锁".repeat(1365));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("awkwardNames")
    void anyNameCanBeLookedUp(String name) throws Exception {
        try (Lease lease = locks.acquire(name)) {
            JsonNode holder = json("?name=" + URLEncoder.encode(name, UTF_8));

            assertThat(holder.get("name").asString()).isEqualTo(name);
            assertThat(holder.get("held").asBoolean()).isTrue();
        }
    }

    @Test
    void aForeignHolderShowsAsSuch() throws Exception {
        REDIS.command("SET", "lock:theirs", "request-7");

        JsonNode holder = json("/theirs");

        assertThat(holder.get("kind").asString()).isEqualTo("foreign");
        assertThat(holder.propertyNames()).doesNotContain("application", "ttlMillis");
    }

    @Test
    void aBlankNameIsABadRequest() throws Exception {
        HttpResponse<String> reply = send(request("redislocks?name=%20"));

        assertThat(reply.statusCode()).isEqualTo(400);
        assertThat(reply.body()).contains("must not be blank");
    }

    @Test
    void theListIsBoundedAndNeedsNoRedis() throws Exception {
        List<Lease> leases = IntStream.range(0, 210)
                .mapToObj(i -> locks.acquire("many:" + i))
                .toList();
        CompletableFuture<Lease> waiter =
                locks.lock("many:0").waitUpTo(ofSeconds(60)).acquireAsync();
        REDIS.freeze();
        try {
            JsonNode list = json("");

            assertThat(list.get("leaseCount").asInt()).isEqualTo(210);
            assertThat(list.get("leases")).hasSize(200);
            assertThat(json("/").get("leases")).hasSize(200);
            assertThat(list.at("/leases/0/thread").asString())
                    .isEqualTo(Thread.currentThread().getName());
            assertThat(list.get("waiterCount").asInt()).isEqualTo(1);
            assertThat(list.at("/waiters/0/name").asString()).isEqualTo("many:0");
            assertThat(send(request("redislocks/many:0")).statusCode()).isEqualTo(503);
        } finally {
            REDIS.thaw();
            waiter.cancel(true);
            leases.forEach(Lease::close);
        }
    }

    @Test
    void revokingTakesTheLockOnlyFromTheNamedHolder() throws Exception {
        Lease lease = locks.lock("stuck").ttl(ofSeconds(3)).acquire();

        assertThat(revoke("stuck", "someone-else").statusCode()).isEqualTo(409);
        assertThat(json("/stuck").get("kind").asString()).isEqualTo("exclusive");

        HttpResponse<String> reply = revoke("stuck", json("/stuck").get("token").asString());

        assertThat(reply.statusCode()).isEqualTo(200);
        locks.lock("stuck")
                .waitUpTo(ofSeconds(60))
                .run(next -> assertThat(lease.isHeld()).isFalse());
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
    }

    @Test
    void aLockWithItsOwnKeyPrefixCanBeLookedUpAndRevoked() throws Exception {
        Lease lease = locks.lock("own").keyPrefix("billing:").acquire();
        JsonNode holder = json("?name=own&keyPrefix=billing:");
        assertThat(json("?scope=all&keyPrefix=billing:").at("/locks/0/name").asString())
                .isEqualTo("own");

        var reply = post(Map.of(
                "name",
                "own",
                "keyPrefix",
                "billing:",
                "token",
                holder.get("token").asString()));

        assertThat(JSON.readTree(reply.body()).get("kind").asString()).isEqualTo("revoked");
        assertThatExceptionOfType(LockLostException.class).isThrownBy(lease::close);
    }

    @Test
    void aKeyPrefixAlsoAppliesToANameInThePath() throws Exception {
        try (Lease lease = locks.lock("in-path").keyPrefix("billing:").acquire()) {
            assertThat(json("/" + lease.name() + "?keyPrefix=billing:")
                            .get("held")
                            .asBoolean())
                    .isTrue();
            assertThat(json("/" + lease.name()).get("held").asBoolean()).isFalse();
        }
    }

    @Test
    void anotherKeyPrefixOpensNoWayToTheApplicationsData() throws Exception {
        REDIS.command("SET", "session:7", "secret");

        assertThat(json("?name=7&keyPrefix=session:").toString()).doesNotContain("secret");
        assertThat(json("?scope=all&keyPrefix=session:").get("locks")).isEmpty();
        assertThat(post(Map.of("name", "7", "keyPrefix", "session:", "token", "secret"))
                        .statusCode())
                .isEqualTo(409);
        assertThat(REDIS.command("GET", "session:7")).isEqualTo("secret");
    }

    @Test
    void anUnknownScopeIsABadRequest() throws Exception {
        assertThat(send(request("redislocks?scope=world")).statusCode()).isEqualTo(400);
    }

    @Test
    void aTracerGetsSpansAndPrometheusKeepsItsMeters() throws Exception {
        Observation.createNotStarted("checkout", SHOP.getBean(ObservationRegistry.class))
                .observe(() -> locks.run("traced", lease -> {}));

        await().until(() -> SPANS.stream().anyMatch(span -> "checkout".equals(span.name())));
        String parent = SPANS.stream()
                .filter(span -> "checkout".equals(span.name()))
                .findAny()
                .orElseThrow()
                .id();
        assertThat(SPANS)
                .filteredOn(span -> "traced".equals(span.tag("lock.name")))
                .allMatch(span -> parent.equals(span.parentId()))
                .extracting(span -> span.name() + ": " + span.tag("outcome"))
                .containsExactly("lock wait: acquired", "lock hold: released");
        assertThat(send(request("prometheus")).body())
                .containsPattern(
                        "redis_lock_wait_seconds_count\\{group=\"none\",mode=\"exclusive\",outcome=\"acquired\"} [1-9]")
                .doesNotContain("traced");
    }

    private static HttpResponse<String> revoke(String name, String token) throws IOException, InterruptedException {
        return post(Map.of("name", name, "token", token));
    }

    private static HttpResponse<String> post(Map<String, String> body) throws IOException, InterruptedException {
        return send(request("redislocks")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body))));
    }

    private static JsonNode json(String rest) throws IOException, InterruptedException {
        HttpResponse<String> reply = send(request("redislocks" + rest));
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return JSON.readTree(reply.body());
    }

    private static HttpRequest.Builder request(String path) {
        String port = SHOP.getEnvironment().getProperty("local.server.port");
        return HttpRequest.newBuilder(URI.create("http://" + RedisServer.HOST + ":" + port + "/actuator/" + path));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
    }

    @EnableAutoConfiguration
    static class Shop {
        @Bean
        SpanHandler spans() {
            return new SpanHandler() {
                @Override
                public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                    return SPANS.add(span);
                }
            };
        }
    }
}
