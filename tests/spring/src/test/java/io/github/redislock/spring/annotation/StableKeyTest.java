package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.time.DayOfWeek;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A key gives one name on every JVM, or is refused, however the expression turns it into text. */
class StableKeyTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Keys keys;

    @BeforeAll
    static void start() {
        keys = redis.start(context -> context.registerBean("ids", Ids.class), Keys.class)
                .getBean(Keys.class);
    }

    static Stream<Arguments> unstable() {
        return Stream.of(
                arguments(new Order(), "no toString"),
                arguments(new Pair(1, new Order()), "no toString"),
                arguments(new Pair(1, new Pair(2, new byte[1])), "no toString"),
                arguments(new Pair(1, Optional.of(new Order())), "no toString"),
                arguments(Set.of("a", "b"), "no fixed order"),
                arguments(new HashSet<>(List.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY)), "no fixed order"),
                arguments(new LinkedHashSet<>(List.of("b", "a")), "no fixed order"),
                arguments(Map.of("a", 1, "b", 2), "no fixed order"),
                arguments(List.of(Set.of("a", "b")), "no fixed order"),
                arguments(new Pair(1, Set.of("a", "b")), "no fixed order"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("unstable")
    void anUnstableValueIsRefused(Object value, String reason) {
        List<Function<Object, ?>> forms = List.of(keys::alone, keys::added, keys::printed, keys::formatted);
        for (Function<Object, ?> form : forms) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> form.apply(value))
                    .withMessageContainingAll("StableKeyTest$Keys.", reason);
        }
    }

    @Test
    void aHashCodeIsRefusedOnlyIfItIsTheIdentity() {
        assertThat(keys.hashed("a")).containsExactly("lock:97");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> keys.hashed(DayOfWeek.MONDAY))
                .withMessageContaining("different in each JVM");
    }

    @Test
    void stableNamesAreWhatTheyAlwaysWere() {
        assertThat(keys.alone(new TreeSet<>(Set.of("b", "a")))).containsExactly("lock:[a, b]");
        assertThat(keys.alone(EnumSet.of(DayOfWeek.FRIDAY, DayOfWeek.MONDAY))).containsExactly("lock:[MONDAY, FRIDAY]");
        assertThat(keys.alone(Set.of("a"))).containsExactly("lock:[a]");
        assertThat(keys.added(List.of(2, 1))).containsExactly("lock:x:2,1");
        assertThat(keys.added(new long[] {2, 1})).containsExactly("lock:x:2,1");
        assertThat(keys.added(new Pair(1, "a"))).containsExactly("lock:x:Pair[id=1, other=a]");
        assertThat(keys.formatted(7)).containsExactly("lock:x:7");
    }

    @Test
    void whatIsNotPrintedDoesNotCount() {
        assertThat(keys.alone(new Account(Set.of("a", "b"), new Order()))).containsExactly("lock:Account[7]");
        assertThat(keys.byABean(new Order())).containsExactly("lock:order 1");
    }

    @Test
    void aUsersTextIsNeverJudged() {
        assertThat(keys.added("java.lang.Object@1f")).containsExactly("lock:x:java.lang.Object@1f");
        assertThat(keys.formatted("java.lang.Object@1f")).containsExactly("lock:x:java.lang.Object@1f");
    }

    static class Order {}

    public record Pair(int id, Object other) {}

    record Account(Set<String> tags, Order last) {
        @Override
        public String toString() {
            return "Account[7]";
        }
    }

    public static class Ids {
        public String format(Object order) {
            return "order 1";
        }
    }

    static class Keys {
        @RedisLocked(key = "#value")
        List<String> alone(Object value) {
            return redis.keys("*");
        }

        @RedisLocked(key = "'x:' + #value")
        List<String> added(Object value) {
            return redis.keys("*");
        }

        @RedisLocked(key = "#value.toString()")
        List<String> printed(Object value) {
            return redis.keys("*");
        }

        @RedisLocked(key = "T(String).format('%s:%s', 'x', #value)")
        List<String> formatted(Object value) {
            return redis.keys("*");
        }

        @RedisLocked(key = "#value.hashCode()")
        List<String> hashed(Object value) {
            return redis.keys("*");
        }

        @RedisLocked(key = "@ids.format(#value)")
        List<String> byABean(Object value) {
            return redis.keys("*");
        }
    }
}
