package io.github.redislock.internal.aot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.github.redislock.RedisLocked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import org.redisson.spring.data.connection.RedissonConnection;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.javapoet.ClassName;
import redis.clients.jedis.UnifiedJedis;

/** Runs Spring's own AOT processing, so that the registrations in {@code aot.factories} are tested too. */
class HintsTest {
    private static final RuntimeHints HINTS = new RuntimeHints();

    @BeforeAll
    static void process() {
        try (GenericApplicationContext context = new GenericApplicationContext()) {
            context.registerBean(Orders.class);
            NameGenerator names = new NameGenerator(ClassName.get("example", "Shop"));
            new ApplicationContextAotGenerator()
                    .processAheadOfTime(
                            context, new DefaultGenerationContext(names, new InMemoryGeneratedFiles(), HINTS));
        }
    }

    @Test
    void everyScriptIsKept() throws IOException {
        Path classes = Path.of("target/classes");
        try (Stream<Path> files = Files.walk(classes)) {
            assertThat(files.map(file -> classes.relativize(file).toString().replace('\\', '/'))
                            .filter(name -> name.endsWith(".lua")))
                    .isNotEmpty()
                    .allMatch(name -> resource().forResource(name).test(HINTS));
        }
    }

    @Test
    void whatTheDriversReachByReflectionIsKept() throws NoSuchMethodException {
        assertThat(HINTS)
                .matches(reflection().onFieldAccess(LettuceConnectionFactory.class, "configuration"))
                .matches(reflection().onFieldAccess(UnifiedJedis.class, "provider"))
                .matches(reflection().onMethodInvocation(JedisConnectionFactory.class, "createClientConfig"))
                .matches(reflection().onFieldAccess(RedissonConnection.class, "executorService"))
                .matches(reflection()
                        .onConstructorInvocation(RedissonConnection.class.getConstructor(RedissonClient.class)));
    }

    @Test
    void lockedMethodsAndWhatTheirExpressionsReachAreKept() {
        assertThat(HINTS)
                .matches(reflection().onMethodInvocation(Orders.class, "ship"))
                .matches(reflection().onMethodInvocation(Order.class, "reference"))
                .matches(reflection().onMethodInvocation(Customer.class, "id"));
    }

    @Test
    void argumentsOfOtherMethodsAreNot() {
        assertThat(HINTS).matches(reflection().onType(Note.class).negate());
    }

    public record Customer(long id) {}

    public record Order(Customer customer) {
        public String reference() {
            return "order-of-" + customer.id();
        }
    }

    public record Note(String text) {}

    public static class Orders {
        @RedisLocked(
                name = "order",
                key = {"#order.customer.id", "#order.reference()"})
        public void ship(Order order) {}

        public void annotate(Note note) {}
    }
}
