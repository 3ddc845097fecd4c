package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import io.github.redislock.spring.TestRedis;
import jakarta.annotation.PreDestroy;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.annotation.ReflectiveRuntimeHintsRegistrar;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import reactor.core.publisher.Mono;

/** The annotation is found wherever it is written, under either kind of proxy. */
class ProxyTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    @ParameterizedTest(name = "class proxies: {0}")
    @ValueSource(booleans = {false, true})
    @SuppressWarnings("unchecked")
    void declarationsOfEveryPlaceApply(boolean classProxies) {
        ApplicationContext context = redis.start(
                beans -> {
                    if (classProxies) {
                        AopConfigUtils.registerAutoProxyCreatorIfNecessary(beans);
                        AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(beans);
                    }
                },
                LongStore.class);
        Store<Long, Mono<List<String>>> store = context.getBean(Store.class);

        assertThat(AopUtils.isCglibProxy(store)).isEqualTo(classProxies);
        assertThat(store.onGenericInterface(1L)).containsExactly("lock:interface:1");
        assertThat(store.onImplementation(2L)).containsExactly("lock:class:2");
        assertThat(store.overridden()).containsExactly("lock:class");
        assertThat(store.inherited()).containsExactly("lock:inherited");
        assertThat(store.byDefault()).containsExactly("lock:default");
        assertThat(store.genericResult().block()).containsExactly("lock:result");
        assertThat(store.plain()).isEmpty();
    }

    @Test
    void aBeanThatIsItselfAJdkProxyIsLocked() {
        Object bean = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) ->
                        method.getDeclaringClass() == Store.class ? keys() : method.invoke(this, arguments));
        ApplicationContext context =
                redis.start(beans -> beans.registerBean("store", Object.class, () -> bean), LazyBean.class);

        assertThat(((Store<?, ?>) context.getBean("store")).inherited()).containsExactly("lock:inherited");
    }

    @Test
    void lazyAndScopedBeansAreLocked() {
        ApplicationContext context = redis.start(LazyBean.class, ScopedBean.class);

        assertThat(context.getBean(LazyBean.class).work()).containsExactly("lock:lazy");
        assertThat(context.getBean(ScopedBean.class).work()).containsExactly("lock:scoped");
    }

    @Test
    void anotherBeansDestroyMethodCanStillLock() {
        ConfigurableApplicationContext context = redis.start(Closer.class, LazyBean.class);
        Closer closer = context.getBean(Closer.class);

        context.close();

        assertThat(closer.seen).containsExactly("lock:lazy");
    }

    @Test
    void aheadOfTimeProcessingMakesTheProxyAndHintsWithoutRunTimeProperties() {
        RuntimeHints hints = new RuntimeHints();
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(RedisLockedAutoConfiguration.class, Configured.class);
            context.refreshForAotProcessing(hints);
        }
        assertThat(hints.reflection().typeHints())
                .anyMatch(hint -> hint.getType().getName().contains("Configured$$SpringCGLIB$$"));

        RuntimeHints own = new RuntimeHints();
        new ReflectiveRuntimeHintsRegistrar().registerRuntimeHints(own, Configured.class);
        assertThat(own.reflection().getTypeHint(Configured.class).methods())
                .anyMatch(method -> method.getName().equals("work"));
    }

    private static List<String> keys() {
        return redis.keys("*");
    }

    interface Store<K, R> {
        @RedisLocked(name = "interface", key = "#id")
        List<String> onGenericInterface(K id);

        List<String> onImplementation(K id);

        @RedisLocked("interface")
        List<String> overridden();

        @RedisLocked("inherited")
        List<String> inherited();

        @RedisLocked("default")
        default List<String> byDefault() {
            return keys();
        }

        @RedisLocked("result")
        R genericResult();

        List<String> plain();
    }

    static class Unaware {
        public List<String> inherited() {
            return keys();
        }
    }

    static class LongStore extends Unaware implements Store<Long, Mono<List<String>>> {
        @Override
        public List<String> onGenericInterface(Long renamed) {
            return keys();
        }

        @Override
        @RedisLocked(name = "class", key = "#number")
        public List<String> onImplementation(Long number) {
            return keys();
        }

        @Override
        @RedisLocked("class")
        public List<String> overridden() {
            return keys();
        }

        @Override
        public Mono<List<String>> genericResult() {
            return Mono.fromSupplier(ProxyTest::keys);
        }

        @Override
        public List<String> plain() {
            return keys();
        }
    }

    @Lazy
    static class LazyBean {
        @RedisLocked("lazy")
        List<String> work() {
            return keys();
        }
    }

    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class ScopedBean {
        @RedisLocked("scoped")
        List<String> work() {
            return keys();
        }
    }

    static class Closer {
        final List<String> seen = new ArrayList<>();
        private final LazyBean bean;

        Closer(LazyBean bean) {
            this.bean = bean;
        }

        @PreDestroy
        void close() {
            seen.addAll(bean.work());
        }
    }

    static class Configured {
        @RedisLocked("${set.in.production}")
        public void work() {}
    }
}
