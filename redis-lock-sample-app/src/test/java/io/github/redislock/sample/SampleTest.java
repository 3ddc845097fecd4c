package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.github.redislock.fixtures.Session;
import io.github.redislock.sample.Sample.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sample with nothing configured. The last tests take it apart, so they are ordered. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SampleTest extends SampleContract {

    @BeforeAll
    void start() {
        sample = Sample.start();
    }

    @Override
    int redisPort() {
        return sample.port("Redis");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            POST | /accounts/7/BTC/credits   | {'amount': -1}               | 400 | amount must be a number above 0
            POST | /accounts/7/BTC/credits   | {'amount': 0.000000001}      | 400 | at most 8 decimals
            POST | /accounts/7/BTC/credits   | {'amount': 1e2000000000}     | 400 | up to 1000000000
            POST | /accounts/7/BTC/credits   | {'amount': 1e-2000000000}    | 400 | at most 8 decimals
            POST | /accounts/7/BTC/credits   | {}                           | 400 | amount must be
            POST | /accounts/7/BTC/credits   | {'amount': 'ten'}            | 400 | amount has the wrong type
            POST | /accounts/7/BTC/credits   | {'amount':                   | 400 | JSON object
            POST | /accounts/7/BTC/credits   | ""                           | 400 | JSON object
            POST | /accounts/x/BTC/credits   | {'amount': 1}                | 400 | merchantId
            POST | /accounts/0/BTC/credits   | {'amount': 1}                | 400 | merchantId must be
            POST | /accounts/7/%20/credits   | {'amount': 1}                | 400 | coin must be 1 to 64
            POST | /accounts/7/BTC/transfers | {'amount': 1}                | 400 | to must not be null
            POST | /accounts/7/BTC/transfers | {'to': 8.5, 'amount': 1}     | 400 | to has the wrong type
            POST | /accounts/7/BTC/transfers | {'to': 7, 'amount': 1}       | 422 | cannot pay itself
            POST | /accounts/7/BTC/transfers | {'to': 8, 'amount': 1}       | 422 | has less than 1
            PUT  | /items/cup/images         | {}                           | 400 | files must not be null
            PUT  | /items/cup/images         | {'files': ['a', null]}       | 400 | files[1] must be
            PUT  | /items/cup/images         | {'files': ['a\\u0000']}      | 400 | no control characters
            POST | /items/cup/images         | {'files': []}                | 405 | not supported
            POST | /demo/races               | {'story': 'x', 'subject': 'y'} | 400 | one of [credit, flush, images, transfer]
            POST | /demo/stalls              | {'subject': ''}              | 400 | subject must be
            """)
    void refusesBadInputAndSaysWhy(String method, String path, String body, int status, String detail) {
        Reply reply = sample.a().send(method, path, body).join();

        assertThat(reply.expect(status).get("detail").asString()).contains(detail);
    }

    @Test
    void racesStartOnInstanceAOnly() {
        assertThat(sample.b()
                        .post("/demo/stalls", "{'subject': 'cup'}")
                        .expect(404)
                        .toString())
                .contains("Races start on instance A");
    }

    @Test
    void busyIs409AndChangesNothing() {
        try (Session redis = new Session(redisPort())) {
            redis.command("SET", "sample:lock:item:busy", "by-hand");
            redis.command("SET", "sample:lock:account:5:busy", "by-hand");
        }

        assertEveryWriteFails("busy", 409);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grafana-dashboard.json", "alerts.yml"})
    void exportsEveryMetricThatMonitoringUses(String file) throws IOException {
        // Instance B has met no failure, and an alert on a rise needs its series to exist before the first.
        List<String> exported =
                sample.b().get("/actuator/prometheus").body().lines().toList();

        assertThat(Selector.allIn(Path.of("..", "docs", "monitoring", file)))
                .isNotEmpty()
                .allMatch(selector -> exported.stream().anyMatch(selector::selects), "is exported");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
    void listensOnOneAddressOnly() {
        for (String server : List.of("Redis", "Database", "Instance A", "Instance B")) {
            // A server that listened on every address would have this one too.
            assertThatCode(() -> new ServerSocket(sample.port(server), 1, InetAddress.getByName("127.0.0.2")).close())
                    .as(server)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    @Order(Integer.MAX_VALUE - 1)
    void unavailableIs503AndChangesNothing() {
        try (Session redis = new Session(redisPort())) {
            redis.command("CLIENT", "PAUSE", "120000", "WRITE");
            try {
                assertEveryWriteFails("down", 503);
            } finally {
                redis.command("CLIENT", "UNPAUSE");
            }
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void stoppingLeavesNoProcess() {
        assertThat(sample.children()).as("Redis and instance B").hasSize(2).allMatch(ProcessHandle::isAlive);

        sample.stop();

        assertThat(sample.children()).noneMatch(ProcessHandle::isAlive);
    }

    private void assertEveryWriteFails(String subject, int status) {
        Sample.Instance a = sample.a();
        List<CompletableFuture<Reply>> replies = List.of(
                a.send("PUT", "/items/" + subject + "/images", "{'files': ['a.jpg']}"),
                a.send("POST", "/accounts/5/" + subject + "/credits", "{'amount': 1}"),
                a.send("POST", "/accounts/4/" + subject + "/transfers", "{'to': 5, 'amount': 1}"),
                a.send("POST", "/demo/stalls", "{'subject': '" + subject + "'}"));

        assertThat(replies)
                .allSatisfy(reply -> assertThat(
                                reply.join().expect(status).get("lock").asString())
                        .endsWith(":" + subject));
        assertThat(files(a, subject)).isEmpty();
        assertThat(a.get("/accounts/5/" + subject).body()).isEqualTo("{\"balance\":0}");
    }
}
