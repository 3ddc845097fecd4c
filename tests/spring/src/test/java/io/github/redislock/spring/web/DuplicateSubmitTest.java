package io.github.redislock.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Runs the duplicate-submit recipe on two instances. */
class DuplicateSubmitTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final List<Long> placed = new CopyOnWriteArrayList<>();

    @Test
    void onlyARepeatOfAnAcceptedRequestIsADuplicate() {
        try (WebServer a = new WebServer(redis, WebApplicationType.SERVLET, Carts.class, Orders.class);
                WebServer b = new WebServer(redis, WebApplicationType.SERVLET, Carts.class, Orders.class)) {
            assertThat(a.post("/carts/1/checkout?card=expired").statusCode()).isEqualTo(402);

            try (Lease stock = redis.rival().acquire("stock")) {
                assertThat(b.post("/carts/1/checkout?card=good").body()).contains("Try again later");
            }

            assertThat(a.post("/carts/1/checkout?card=good").body()).isEqualTo("Order placed");
            assertThat(b.post("/carts/1/checkout?card=good").body()).isEqualTo("Already submitted");
            assertThat(b.post("/carts/2/checkout?card=good").body()).isEqualTo("Order placed");
            assertThat(placed).containsExactly(1L, 2L);
        }
    }

    static class Orders {
        @RedisLocked(name = "stock", waitUpTo = "0")
        void placeFor(long cartId, String card) {
            if (card.equals("expired")) {
                throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
            }
            placed.add(cartId);
        }
    }

    @RestController
    static class Carts {
        private final Orders orders;

        Carts(Orders orders) {
            this.orders = orders;
        }

        @PostMapping("/carts/{cartId}/checkout")
        @RedisLocked(
                name = "checkout",
                key = "#cartId",
                holdAtLeast = "10s",
                releaseOnFailure = true,
                fallback = "duplicate")
        public ResponseEntity<String> checkout(@PathVariable long cartId, @RequestParam String card) {
            orders.placeFor(cartId, card);
            return ResponseEntity.ok("Order placed");
        }

        ResponseEntity<String> duplicate(long cartId, String card) {
            return ResponseEntity.status(HttpStatus.CONFLICT).body("Already submitted");
        }
    }
}
