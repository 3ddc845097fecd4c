package io.github.redislock.spring.manual;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockConnectionFactory;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Runs the examples of {@code docs/recipes.md}. */
class RecipesTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    /** The keys that Redis had each time an example did its work. */
    private static final List<List<String>> work = new CopyOnWriteArrayList<>();

    private static ApplicationContext context;
    private static Recipes recipes;

    @BeforeAll
    static void start() {
        context = redis.boot(Recipes.class, StockController.class);
        recipes = context.getBean(Recipes.class);
    }

    @BeforeEach
    void reset() {
        work.clear();
        redis.server().command("FLUSHALL");
        JdbcClient jdbc = context.getBean(JdbcClient.class);
        jdbc.sql("drop table if exists account").update();
        jdbc.sql("create table account (id bigint primary key, balance bigint) as values (1, 1000), (2, 1000)")
                .update();
    }

    @Test
    void aRowUnderATransaction() {
        race(i -> recipes.credit(1, 5));

        assertThat(recipes.balance(1)).isEqualTo(1200);
    }

    @Test
    void aTransfer() {
        race(i -> recipes.transfer(1 + i % 2, 2 - i % 2, i % 2 == 0 ? 3 : 1));

        assertThat(List.of(recipes.balance(1), recipes.balance(2))).containsExactly(960L, 1040L);
    }

    @Test
    void aScheduledJob() {
        recipes.sendInvoices();

        assertThat(work)
                .singleElement()
                .satisfies(keys -> assertThat(keys).hasSize(2).contains("lock:job:invoices"));
        assertThat(redis.keys("*")).singleElement().asString().matches("lock:job:invoices:tick:\\d+");
    }

    @Test
    void aConcurrencyLimit() {
        assertThat(recipes.export(1)).contains("report 1");
        List<Lease> others = Flux.range(0, 3)
                .map(i -> redis.rival().semaphore("exports", 3).acquire())
                .collectList()
                .block();

        assertThat(recipes.export(2)).isEmpty();

        others.forEach(Lease::close);
    }

    @Test
    void severalPermitsAtOnce() {
        try (Lease one = redis.rival().semaphore("exports", 3).acquire()) {
            assertThat(recipes.exportAll(() ->
                            redis.rival().semaphore("exports", 3).tryAcquire().isPresent()))
                    .contains(false);
            try (Lease two = redis.rival().semaphore("exports", 3).acquire()) {
                assertThat(recipes.exportAll(() -> true)).isEmpty();
            }
        }
    }

    @Test
    void webFlux() {
        WebTestClient.bindToController(context.getBean(StockController.class))
                .configureClient()
                .responseTimeout(PATIENCE)
                .build()
                .post()
                .uri("/stock/a1/reservations")
                .exchange()
                .expectBody(String.class)
                .isEqualTo("reserved a1");

        assertThat(work).containsExactly(List.of("lock:stock:a1"));
    }

    @Test
    void aPrefixPerApplicationAndASeparateRedis() {
        try (RedisServer separate = RedisServer.start();
                ConfigurableApplicationContext shop = redis.boot(
                        Map.of(
                                "spring.application.name",
                                "shop",
                                "redis-lock.key-prefix",
                                "${spring.application.name}:lock:",
                                "locks.host",
                                RedisServer.HOST,
                                "locks.port",
                                separate.port()),
                        SeparateRedis.class);
                Lease lease = shop.getBean(RedisLockOperations.class).acquire("a")) {
            assertThat(separate.command("KEYS", "*")).isEqualTo(List.of("shop:lock:a"));
            assertThat(redis.keys("*")).isEmpty();
        }
    }

    private static void race(IntConsumer call) {
        Flux.range(0, 40)
                .flatMap(i -> Mono.fromRunnable(() -> call.accept(i)).subscribeOn(Schedulers.boundedElastic()))
                .blockLast(PATIENCE);
    }

    private static String doWork(String result) {
        work.add(redis.keys("*"));
        return result;
    }

    static class Services {
        void sendDue() {
            doWork("sent");
        }

        String render(long id) {
            return doWork("report " + id);
        }

        Mono<String> reserve(String sku) {
            return Mono.fromSupplier(() -> doWork("reserved " + sku));
        }
    }

    static class Recipes {
        private final Services invoices = new Services();
        private final Services reports = new Services();
        private final JdbcClient jdbc;

        Recipes(JdbcClient jdbc) {
            this.jdbc = jdbc;
        }

        @RedisLocked(name = "account", key = "#id")
        @Transactional
        public void credit(long id, long amount) {
            setBalance(id, balance(id) + amount);
        }

        @RedisLocked(
                name = "account",
                each = {"#from", "#to"})
        @Transactional
        public void transfer(long from, long to, long amount) {
            setBalance(from, balance(from) - amount);
            setBalance(to, balance(to) + amount);
        }

        @Scheduled(cron = "0 */10 * * * *")
        @RedisLocked(name = "job:invoices", oncePerTick = true)
        public void sendInvoices() {
            invoices.sendDue();
        }

        @RedisLocked(name = "exports", permits = 3, skipWhenBusy = true)
        public Optional<String> export(long id) {
            return Optional.of(reports.render(id));
        }

        @RedisLocked(name = "exports", permits = 3, weight = 2, skipWhenBusy = true)
        public Optional<Boolean> exportAll(BooleanSupplier work) {
            return Optional.of(work.getAsBoolean());
        }

        long balance(long id) {
            return jdbc.sql("select balance from account where id = ?")
                    .param(id)
                    .query(Long.class)
                    .single();
        }

        private void setBalance(long id, long balance) {
            jdbc.sql("update account set balance = ? where id = ?")
                    .params(balance, id)
                    .update();
        }
    }

    @RestController
    static class StockController {
        private final Services stock = new Services();

        @PostMapping("/stock/{sku}/reservations")
        @RedisLocked(name = "stock", key = "#sku", waitUpTo = "2s")
        public Mono<String> reserve(@PathVariable String sku) {
            return stock.reserve(sku);
        }
    }

    static class SeparateRedis {
        @Bean
        @RedisLockConnectionFactory
        LettuceConnectionFactory lockRedis(@Value("${locks.host}") String host, @Value("${locks.port}") int port) {
            return new LettuceConnectionFactory(host, port);
        }
    }
}
