package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

/** A method that Spring would call past the proxy fails start-up before it has run. */
class ContainerCallbackTest {
    private static final AtomicInteger runs = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(
            classes = {
                Initializing.class,
                Disposable.class,
                Constructed.class,
                Destroyed.class,
                Overriding.class,
                Injected.class,
                Named.class,
                Closeable.class,
                WithInitMethod.class,
                WithInferredShutdown.class,
                LazyInitializing.class,
                UsedByAPostProcessor.class
            })
    void itIsRefusedAndNeverRuns(Class<?> bean) {
        runs.set(0);

        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RedisLockedAutoConfiguration.class))
                .withBean(RedisLockOperations.class, () -> mock(RedisLockOperations.class))
                .withUserConfiguration(bean)
                .run(context -> assertThat(NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()))
                        .hasMessageContainingAll("@RedisLocked on ", "run unlocked"));

        assertThat(runs).hasValue(0);
    }

    static class Initializing implements InitializingBean {
        @Override
        @RedisLocked("a")
        public void afterPropertiesSet() {
            runs.incrementAndGet();
        }
    }

    @Lazy
    static class LazyInitializing extends Initializing {}

    static class Disposable implements DisposableBean {
        @Override
        @RedisLocked("a")
        public void destroy() {
            runs.incrementAndGet();
        }
    }

    static class Constructed {
        @PostConstruct
        @RedisLocked("a")
        void migrate() {
            runs.incrementAndGet();
        }
    }

    static class Destroyed {
        @PreDestroy
        @RedisLocked("a")
        void flush() {
            runs.incrementAndGet();
        }
    }

    static class Base {
        @PostConstruct
        void migrate() {}
    }

    static class Overriding extends Base {
        @Override
        @RedisLocked("a")
        void migrate() {
            runs.incrementAndGet();
        }
    }

    static class Injected {
        @Autowired
        @RedisLocked("a")
        void migrate(Environment environment) {
            runs.incrementAndGet();
        }
    }

    static class Named implements BeanNameAware {
        @Override
        @RedisLocked("a")
        public void setBeanName(String name) {
            runs.incrementAndGet();
        }
    }

    static class Closeable implements AutoCloseable {
        @Override
        @RedisLocked("a")
        public void close() {
            runs.incrementAndGet();
        }
    }

    public static class Plain {
        @RedisLocked("a")
        public void shutdown() {
            runs.incrementAndGet();
        }
    }

    static class WithInitMethod {
        @Bean(initMethod = "shutdown", destroyMethod = "")
        Plain plain() {
            return new Plain();
        }
    }

    static class WithInferredShutdown {
        @Bean
        Plain plain() {
            return new Plain();
        }
    }

    @Import(Plain.class)
    static class UsedByAPostProcessor {
        private UsedByAPostProcessor() {}

        @Bean
        static StartupTest.Processor processor(Plain plain) {
            plain.shutdown();
            return new StartupTest.Processor();
        }
    }
}
