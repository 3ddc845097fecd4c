package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.mockito.Mockito.mock;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;

/** What cannot work fails start-up, and the deepest cause names the method and the reason. */
@SuppressWarnings({"unused", "EffectivelyPrivate"})
class StartupTest {
    private final ApplicationContextRunner withoutLocks =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(RedisLockedAutoConfiguration.class));
    private final ApplicationContextRunner runner =
            withoutLocks.withBean(RedisLockOperations.class, () -> mock(RedisLockOperations.class));

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments("is not valid SpEL", new Object() {
                    @RedisLocked(name = "a", key = "#id +")
                    void work(long id) {}
                }),
                arguments("key ' ' is blank", new Object() {
                    @RedisLocked(name = "a", key = " ")
                    void work() {}
                }),
                arguments("unknown variable #di", new Object() {
                    @RedisLocked(name = "a", key = "'x' + #di.length()")
                    void work(String id) {}
                }),
                arguments("unknown variable #p1", new Object() {
                    @RedisLocked(name = "a", each = "#p1")
                    void work(String id) {}
                }),
                arguments("condition '#result != null' uses the unknown variable", new Object() {
                    @RedisLocked(name = "a", condition = "#result != null")
                    void work() {}
                }),
                arguments("Write #id for an argument", new Object() {
                    @RedisLocked(name = "a", key = "id")
                    void work(String id) {}
                }),
                arguments("To compare, write ==", new Object() {
                    @RedisLocked(name = "a", condition = "#id = 1")
                    void work(int id) {}
                }),
                arguments("Move the expression to key", new Object() {
                    @RedisLocked("account:#id")
                    void work(String id) {}
                }),
                arguments("Move the expression to key", new Object() {
                    @RedisLocked(name = "#{@ids.next()}")
                    void work() {}
                }),
                arguments("name must not be blank", new Object() {
                    @RedisLocked
                    void work() {}
                }),
                arguments("no.such.property", new Object() {
                    @RedisLocked("${no.such.property}")
                    void work() {}
                }),
                arguments("the method is private", new Object() {
                    @RedisLocked("a")
                    private void work() {}
                }),
                arguments("the method is static", new Object() {
                    @RedisLocked("a")
                    static void work() {}
                }),
                arguments("the method is final", new Object() {
                    @RedisLocked("a")
                    final void work() {}
                }),
                arguments("ttl is '30', which has no unit", new Object() {
                    @RedisLocked(name = "a", ttl = "30")
                    void work() {}
                }),
                arguments("waitUpTo is 'soon', which is not a duration", new Object() {
                    @RedisLocked(name = "a", waitUpTo = "soon")
                    void work() {}
                }),
                arguments("ttl must be between 100ms", new Object() {
                    @RedisLocked(name = "a", ttl = "99ms")
                    void work() {}
                }),
                arguments("holdAtLeast is longer than holdAtMost", new Object() {
                    @RedisLocked(name = "a", holdAtLeast = "2s", holdAtMost = "1s")
                    void work() {}
                }),
                arguments("maxAttempts must be at least 1", new Object() {
                    @RedisLocked(name = "a", maxAttempts = 0)
                    void work() {}
                }),
                arguments("permits must be at least 1", new Object() {
                    @RedisLocked(name = "a", permits = 0)
                    void work() {}
                }),
                arguments("autoRenew takes one value", new Object() {
                    @RedisLocked(
                            name = "a",
                            autoRenew = {true, false})
                    void work() {}
                }),
                arguments("key and each cannot", new Object() {
                    @RedisLocked(key = "1", each = "2")
                    void work() {}
                }),
                arguments("read and permits cannot", new Object() {
                    @RedisLocked(name = "a", read = true, permits = 2)
                    void work() {}
                }),
                arguments("each and read or permits cannot", new Object() {
                    @RedisLocked(each = "1", read = true)
                    void work() {}
                }),
                arguments("fenced and read or permits cannot", new Object() {
                    @RedisLocked(name = "a", permits = 2, fenced = true)
                    void work() {}
                }),
                arguments("weight needs permits", new Object() {
                    @RedisLocked(name = "a", weight = 2)
                    void work() {}
                }),
                arguments("weight", new Object() {
                    @RedisLocked(name = "a", permits = 2, weight = 3)
                    void work() {}
                }),
                arguments("oncePerTick needs @Scheduled", new Object() {
                    @RedisLocked(name = "a", oncePerTick = true)
                    void work() {}
                }),
                arguments("a schedule that repeats", new Object() {
                    @Scheduled(initialDelay = 5)
                    @RedisLocked(name = "a", oncePerTick = true)
                    void work() {}
                }),
                arguments("cannot combine", new Object() {
                    @Scheduled(fixedRate = 5)
                    @Scheduled(cron = "@daily")
                    @RedisLocked(name = "a", oncePerTick = true)
                    void work() {}
                }),
                arguments("oncePerTick and holdAtLeast", new Object() {
                    @Scheduled(cron = "@daily")
                    @RedisLocked(name = "a", oncePerTick = true, holdAtLeast = "1m")
                    void work() {}
                }),
                arguments("oncePerTick and read", new Object() {
                    @Scheduled(cron = "@daily")
                    @RedisLocked(name = "a", oncePerTick = true, permits = 2)
                    void work() {}
                }),
                arguments("fallback 'other' is not a method", new Object() {
                    @RedisLocked(name = "a", fallback = "other")
                    void work(long id) {}

                    void other(String id) {}
                }),
                arguments("fallback 'other' returns", new Object() {
                    @RedisLocked(name = "a", fallback = "other")
                    List<String> work() {
                        return null;
                    }

                    List<Long> other() {
                        return null;
                    }
                }),
                arguments("must not have @RedisLocked", new Object() {
                    @RedisLocked(name = "a", fallback = "other")
                    void work() {}

                    @RedisLocked("b")
                    void other() {}
                }),
                arguments("only one would apply", new Object() {
                    @Nightly
                    @RedisLocked("a")
                    void work() {}
                }),
                arguments("skipWhenBusy has no int", new Object() {
                    @RedisLocked(name = "a", skipWhenBusy = true)
                    int work() {
                        return 1;
                    }
                }),
                arguments("work behind a java.util.concurrent.FutureTask", new Object() {
                    @RedisLocked("a")
                    FutureTask<String> work() {
                        return null;
                    }
                }),
                arguments("work behind a reactor.core.publisher.ConnectableFlux", new Object() {
                    @RedisLocked("a")
                    ConnectableFlux<String> work() {
                        return null;
                    }
                }),
                arguments("DeferredResult", new Object() {
                    @RedisLocked("a")
                    DeferredResult<String> work() {
                        return null;
                    }
                }),
                arguments("ResponseEntity<reactor.core.publisher.Flux", new Object() {
                    @RedisLocked("a")
                    ResponseEntity<Flux<String>> work() {
                        return null;
                    }
                }));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("faults")
    void aFaultyDeclarationFails(String reason, Object bean) {
        assertFails(
                runner.withBean("bean", Object.class, () -> bean),
                bean.getClass().getName() + ".work(",
                reason);
    }

    @Test
    void richExpressionsPass() {
        runner.withBean(Rich.class).run(context -> assertThat(context).hasNotFailed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"singleton", "prototype"})
    void aBeanThatIsNotCreatedAtStartIsCheckedAtStart(String scope) {
        assertFails(
                runner.withInitializer(context ->
                                context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                        .withBean(Misspelt.class, Misspelt::new, definition -> definition.setScope(scope)),
                "Misspelt.work(String)",
                "unknown variable #di");
    }

    @Test
    void aClassCompiledWithoutParameterNamesFails(@TempDir Path directory) throws Exception {
        Path source = Files.writeString(directory.resolve("Nameless.java"), """
                public class Nameless {
                    @io.github.redislock.RedisLocked(name = "a", key = "#id")
                    public void work(long id) {}
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            assertFails(runner.withBean(loader.loadClass("Nameless")), "Nameless.work(long)", "#id", "-parameters");
        }
    }

    @Test
    void disabledLocksFailOnlyAnApplicationThatUsesTheAnnotation() {
        ApplicationContextRunner disabled = withoutLocks.withPropertyValues("redis-lock.enabled=false");

        disabled.run(context -> assertThat(context).hasNotFailed());
        assertFails(disabled.withBean(Sound.class), "Sound.work()", "redis-lock.enabled=false");
        assertFails(
                disabled.withBean(Sound.class, Sound::new, definition -> definition.setLazyInit(true)),
                "Sound.work()",
                "redis-lock.enabled=false");
    }

    @Test
    void thereHasToBeOneBeanToLockWith() {
        assertFails(withoutLocks.withBean(Sound.class), "Sound.work()", "no RedisLockOperations bean");
        assertFails(
                runner.withBean(Sound.class)
                        .withBean("second", RedisLockOperations.class, () -> mock(RedisLockOperations.class)),
                "Sound.work()",
                "second",
                "@Primary");
    }

    @Test
    void aBeanCreatedTooEarlyForAProxyFails() {
        assertFails(runner.withBean(Sound.class).withUserConfiguration(Early.class), "Sound.work()", "has no proxy");
    }

    @Test
    void aReadyMadeMockNeedsNeitherProxyNorLocks() {
        withoutLocks
                .withBean("sound", Sound.class)
                .withInitializer(context -> context.addBeanFactoryPostProcessor(
                        beans -> beans.registerSingleton("sound", mock(Sound.class))))
                .run(context -> assertThat(context).hasNotFailed());
    }

    private static void assertFails(ApplicationContextRunner runner, String... words) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(words);
        });
    }

    @Retention(RetentionPolicy.RUNTIME)
    @RedisLocked("nightly")
    @interface Nightly {}

    static class Sound {
        @RedisLocked("a")
        void work() {}
    }

    static class Misspelt {
        @RedisLocked(name = "a", key = "#di")
        void work(String id) {}
    }

    static class Rich {
        @RedisLocked(
                name = "{tag}:it's #1",
                each = {"#ids.?[length() > 1].![#this.trim()]", "#map[key]", "{a: #p0}.a", "T(Math).abs(-1)"},
                waitUpTo = "forever",
                ttl = "${job.ttl:PT1M}")
        void work(List<String> ids, Map<String, String> map) {}
    }

    static class Early {
        private Early() {}

        @Bean
        static Processor processor(Sound sound) {
            return new Processor();
        }
    }

    static class Processor implements BeanPostProcessor, Ordered {
        @Override
        public int getOrder() {
            return 0;
        }
    }
}
