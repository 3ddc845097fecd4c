package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.Session;
import io.github.redislock.sample.Sample.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the sample does on any database and however it was started. A subclass starts it once for all its tests. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SampleContract {
    @AutoClose
    Sample sample;

    abstract int redisPort();

    @Test
    void printsEachStoryWrongWithoutTheLockAndRightWithIt() {
        assertThat(sample.output().lines().filter(line -> line.startsWith("  without the lock  WRONG")))
                .as(sample.output())
                .hasSize(3);
        assertThat(sample.output())
                .doesNotContain("was lost")
                .contains("with the lock     right  expected 3 images by 1 editor, got 3 images by 1 editor")
                .contains("with the lock     right  expected 80 BTC, got 80 BTC")
                .contains("with the lock     right  expected 60 + 60 + 80 = 200 BTC, got 60 + 60 + 80 = 200 BTC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"images", "credit", "transfer"})
    void lockedCallersOfTwoProcessesNeverOverlap(String story) {
        JsonNode race = sample.a()
                .post("/demo/races", "{'story': '" + story + "', 'subject': '茶 {壶}; --'}")
                .expect(200);

        List<JsonNode> spans = race.at("/locked/spans")
                .valueStream()
                .sorted(Comparator.comparingLong(span -> span.get("beganAt").asLong()))
                .toList();
        assertThat(spans).hasSize(8);
        assertThat(spans.stream().map(span -> span.get("pid")).distinct()).hasSize(2);
        for (int i = 1; i < spans.size(); i++) {
            assertThat(spans.get(i).get("beganAt").asLong())
                    .isGreaterThanOrEqualTo(spans.get(i - 1).get("endedAt").asLong());
        }
        assertThat(race.at("/locked/correct").asBoolean()).isTrue();
    }

    @Test
    void theGuardKeepsEveryCreditWhileRedisIsFlushed() {
        JsonNode race = sample.a()
                .post("/demo/races", "{'story': 'flush', 'subject': 'XRP'}")
                .expect(200);

        assertThat(race.at("/unlocked/correct").asBoolean())
                .as("with the lock alone")
                .isFalse();
        assertThat(race.at("/locked/actual/summary").asString()).isEqualTo("80 XRP");
    }

    @Test
    void stalledHolderIsToldOfItsLossAndItsLateWriteIsRefused() {
        JsonNode stall = sample.a().post("/demo/stalls", "{'subject': 'vase'}").expect(200);

        assertThat(stall.get("events").toString()).contains("onLost callback fires", "is stale", "LockLostException");
        assertThat(stall.get("lostAt").asLong())
                .isLessThan(stall.at("/outcome/spans/1/beganAt").asLong());
        assertThat(files(sample.a(), "vase")).containsExactly("B1-front.jpg", "B1-side.jpg", "B1-back.jpg");
    }

    @Test
    void concurrentEditsOfANewItemLeaveOneEditorsImages() {
        assertAllSucceed(
                10, i -> either(i).send("PUT", "/items/lamp/images", "{'files': ['z%d', 'a%<d']}".formatted(i)));

        List<String> files = files(sample.b(), "lamp");
        String editor = files.get(0).substring(1);
        assertThat(files).containsExactly("z" + editor, "a" + editor);
    }

    @Test
    void concurrentCreditsToANewAccountAllCount() {
        assertAllSucceed(20, i -> either(i).send("POST", "/accounts/1/ETH/credits", "{'amount': 0.00000001}"));

        assertThat(sample.b().get("/accounts/1/ETH").body()).isEqualTo("{\"balance\":0.0000002}");
    }

    @Test
    void oppositeTransfersAndCreditsShareTheAccountsLocks() {
        sample.a().post("/accounts/2/ETH/credits", "{'amount': 100}").expect(200);
        sample.a().post("/accounts/3/ETH/credits", "{'amount': 100}").expect(200);

        assertAllSucceed(24, i -> switch (i % 3) {
            case 0 -> either(i).send("POST", "/accounts/2/ETH/transfers", "{'to': 3, 'amount': 7}");
            case 1 -> either(i).send("POST", "/accounts/3/ETH/transfers", "{'to': 2, 'amount': 2}");
            default -> either(i).send("POST", "/accounts/3/ETH/credits", "{'amount': 10}");
        });

        assertThat(sample.a().get("/accounts/2/ETH").body()).isEqualTo("{\"balance\":60}");
        assertThat(sample.a().get("/accounts/3/ETH").body()).isEqualTo("{\"balance\":220}");
    }

    @Test
    void holderIsVisibleFromTheOtherInstance() {
        try (Session redis = new Session(redisPort())) {
            redis.command("SET", "sample:lock:item:jug", "by-hand", "PX", "60000");
        }

        assertThat(sample.b().get("/actuator/redislocks/item:jug").expect(200).toString())
                .containsIgnoringCase("foreign");
    }

    private Sample.Instance either(int i) {
        return i % 2 == 0 ? sample.a() : sample.b();
    }

    static List<String> files(Sample.Instance instance, String sku) {
        return instance.get("/items/" + sku + "/images")
                .expect(200)
                .get("files")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    private static void assertAllSucceed(int count, IntFunction<CompletableFuture<Reply>> request) {
        IntStream.range(0, count)
                .mapToObj(request)
                .toList()
                .forEach(reply -> reply.join().expect(200));
    }
}
