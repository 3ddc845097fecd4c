package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.fail;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.annotation.AliasFor;

/** Which keys are in Redis while an annotated method runs. */
class NamingTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Names names;

    @BeforeAll
    static void start() {
        names = redis.start(
                        context -> {
                            TestPropertyValues.of("job=nightly", "app=shop").applyTo(context);
                            context.registerBean("tenant", Tenant.class, () -> new Tenant("acme"));
                        },
                        Names.class)
                .getBean(Names.class);
    }

    @Test
    void partsAreAppendedWithColons() {
        assertThat(names.parts(7, new Tenant("btc"), this::keys)).containsExactly("lock:account:7:btc:acme");
        assertThat(keys()).isEmpty();
    }

    @Test
    void aKeyAloneIsTheWholeName() {
        assertThat(names.keyAlone(7, this::keys)).containsExactly("lock:account:7");
    }

    @Test
    void placeholdersAreResolvedAndThePrefixMayBeEmpty() {
        assertThat(names.placeholders(this::keys)).containsExactly("shop/nightly");
        assertThat(names.noPrefix(this::keys)).containsExactly("bare");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#id", "1 + 1", "#{2 * 3}", "${job}", "'a b'", "账户 {7}", "bob@cafe"})
    void anArgumentStaysText(String id) {
        assertThat(names.one(id, this::keys)).containsExactly("lock:account:" + id);
    }

    @Test
    void valuesWithTextOfTheirOwnAreParts() {
        for (Object id : List.of(UUID.randomUUID(), Thread.State.NEW, new Tenant("a@b"), 'c', List.of(1, 2))) {
            assertThat(names.one(id, this::keys)).containsExactly("lock:account:" + id);
        }
        assertThat(names.one(Optional.of(7), this::keys)).containsExactly("lock:account:7");
    }

    static Stream<Arguments> badParts() {
        return Stream.of(
                Arguments.of(null, "gave null"),
                Arguments.of(Optional.empty(), "gave null"),
                Arguments.of("", "gave a blank value"),
                Arguments.of(" \t", "gave a blank value"),
                Arguments.of(new Entity(), "no toString of its own"),
                Arguments.of(new LazyEntity(), "no toString of its own"),
                Arguments.of(new byte[] {1}, "byte[], which has no toString"),
                Arguments.of(List.of(new Entity()), "no toString of its own"),
                Arguments.of(Map.of("a", new Entity()), "no toString of its own"),
                Arguments.of("x".repeat(5000), "at most 4 KiB"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badParts")
    void aBadPartFailsBeforeTheBody(Object id, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names.one(id, this::never))
                .withMessageContainingAll("Names.one(", reason)
                .withNoCause();
    }

    @Test
    void anExpressionThatFailsNamesItself() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names.parts(7, null, this::never))
                .withMessageContainingAll("Names.parts(", "key '#coin.code' failed");
    }

    @Test
    void eachTakesALockPerValueOrElement() {
        assertThat(names.each(3, 1, this::keys)).containsExactly("lock:account:1", "lock:account:3");
        assertThat(names.each(List.of(2, 1), new long[] {2, 3}, this::keys))
                .containsExactly("lock:account:1", "lock:account:2", "lock:account:3");
        assertThat(keys()).isEmpty();
    }

    @Test
    void eachRefusesANullElementAndNoElements() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names.each(1, new String[] {null}, this::never))
                .withMessageContaining("each '#to' gave null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names.each(Set.of(), List.of(), this::never))
                .withMessageContaining("Names.each(");
    }

    @Test
    void onlyAFalseConditionRunsUnlocked() {
        assertThat(names.conditional(true, 7, this::keys)).containsExactly("lock:account:7");
        assertThat(names.conditional(false, null, this::keys)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> names.conditional(null, 7, this::never))
                .withMessageContaining("neither true nor false");
    }

    @Test
    void itServesAsAMetaAnnotation() {
        assertThat(names.composed(7, this::keys)).containsExactly("lock:account:7");
    }

    private List<String> keys() {
        return redis.keys("*");
    }

    private Object never() {
        return fail("The body ran");
    }

    @Retention(RetentionPolicy.RUNTIME)
    @RedisLocked(name = "account", waitUpTo = "5s")
    public @interface AccountLocked {
        @AliasFor(annotation = RedisLocked.class, attribute = "key")
        String[] value();
    }

    public record Tenant(String code) {}

    static class Entity {}

    static class LazyEntity extends Entity {
        @Override
        public String toString() {
            return String.valueOf((Object) new Entity());
        }
    }

    static class Names {
        @RedisLocked(
                name = "account",
                key = {"#p0", "#coin.code", "@tenant.code()"})
        <T> T parts(long id, Tenant coin, Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(key = "'account:' + #id")
        <T> T keyAlone(long id, Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(name = "${job}", keyPrefix = "${app}/")
        <T> T placeholders(Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(name = "bare", keyPrefix = "")
        <T> T noPrefix(Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(name = "account", key = "#id")
        <T> T one(Object id, Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(
                name = "account",
                each = {"#from", "#to"})
        <T> T each(Object from, Object to, Supplier<T> body) {
            return body.get();
        }

        @RedisLocked(name = "account", key = "#id", condition = "#lock")
        <T> T conditional(Boolean lock, Object id, Supplier<T> body) {
            return body.get();
        }

        @AccountLocked("#id")
        <T> T composed(long id, Supplier<T> body) {
            return body.get();
        }
    }
}
