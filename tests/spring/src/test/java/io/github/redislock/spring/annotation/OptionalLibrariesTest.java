package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import io.github.redislock.fixtures.ChildJvm;
import java.io.File;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import kotlin.coroutines.Continuation;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.NestedExceptionUtils;

/** Without Reactor and AspectJ, plain methods are locked and those that would need Reactor fail start-up. */
class OptionalLibrariesTest {
    private static final Pattern OPTIONAL =
            Pattern.compile("(reactor|reactive|aspectj|kotlin-reflect)[^/\\\\]*\\.jar$");

    @Test
    void nothingRunsUnlocked() {
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(OPTIONAL.asPredicate().negate())
                .collect(Collectors.joining(File.pathSeparator));

        try (ChildJvm child = ChildJvm.start(List.of("-XX:TieredStopAtLevel=1", "-cp", classPath), Application.class)) {
            assertThat(child.awaitLine("Plain:")).isEqualTo("Plain: went through execute");
            assertThat(child.awaitLine("Publishing:")).contains("Publishing.get()", "need reactor-core");
            assertThat(child.awaitLine("Flowing:")).contains("Flowing.get()", "Flow needs kotlinx-coroutines-reactor");
            assertThat(child.awaitLine("Suspending:")).contains("function needs kotlinx-coroutines-reactor");
        }
    }

    static final class Application {
        private Application() {}

        public static void main(String[] args) {
            for (Class<?> bean : List.of(Plain.class, Publishing.class, Flowing.class, Suspending.class)) {
                System.out.println(bean.getSimpleName() + ": " + outcomeOf(bean));
            }
        }

        private static String outcomeOf(Class<?> bean) {
            RedisLock lock = answering(RedisLock.class, "went through execute");
            try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
                context.register(RedisLockedAutoConfiguration.class, bean);
                context.getBeanFactory().registerSingleton("locks", answering(RedisLockOperations.class, lock));
                context.refresh();
                return context.getBean(Plain.class).get();
            } catch (RuntimeException e) {
                return NestedExceptionUtils.getMostSpecificCause(e).getMessage();
            }
        }

        private static <T> T answering(Class<T> type, Object answer) {
            return type.cast(Proxy.newProxyInstance(
                    type.getClassLoader(),
                    new Class<?>[] {type},
                    (proxy, method, arguments) -> method.getReturnType() == type ? proxy : answer));
        }
    }

    static class Plain {
        @RedisLocked("a")
        String get() {
            return "unlocked";
        }
    }

    static class Publishing {
        @RedisLocked("a")
        Flow.Publisher<String> get() {
            return null;
        }
    }

    static class Flowing {
        @RedisLocked("a")
        kotlinx.coroutines.flow.Flow<String> get() {
            return null;
        }
    }

    static class Suspending {
        @RedisLocked("a")
        Object get(Continuation<String> continuation) {
            return null;
        }
    }
}
