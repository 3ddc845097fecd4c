package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;
import reactor.core.publisher.Mono;

class ValidationTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static ApplicationContext context;
    private static Orders orders;

    @BeforeAll
    static void start() {
        context = redis.boot(Orders.class);
        orders = context.getBean(Orders.class);
    }

    @Test
    void anInvalidCallTakesNoLock() {
        assertThatThrownBy(() -> orders.place("cart", 0)).isInstanceOf(ConstraintViolationException.class);
        assertThatThrownBy(() -> orders.placeLater("cart", 0).block()).isInstanceOf(ConstraintViolationException.class);
        assertThat(redis.isHeld("order:cart")).isFalse();

        orders.place("cart", 1);
        assertThat(redis.isHeld("order:cart")).isTrue();
    }

    @Test
    void aBlankKeyIsAViolation() {
        assertThatThrownBy(() -> orders.place(" ", 1)).isInstanceOf(ConstraintViolationException.class);
    }

    @Test
    void anInvalidResultStillRollsBack() {
        JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("create table refund(id int)");

        assertThatThrownBy(() -> orders.refund(jdbc)).isInstanceOf(ConstraintViolationException.class);

        assertThat(jdbc.queryForList("select id from refund")).isEmpty();
    }

    @Validated
    static class Orders {
        @RedisLocked(name = "order", key = "#cart", holdAtLeast = "1m")
        public void place(@NotBlank String cart, @Positive int quantity) {}

        @RedisLocked(name = "order", key = "#cart", holdAtLeast = "1m")
        public Mono<Void> placeLater(@NotBlank String cart, @Positive int quantity) {
            return Mono.empty();
        }

        @RedisLocked("refund")
        @Transactional
        public @Positive int refund(JdbcTemplate jdbc) {
            return -jdbc.update("insert into refund values (1)");
        }
    }
}
