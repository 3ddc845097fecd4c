package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

/** Set-ups for Shiro add an auto-proxy creator, which gives each bean a second proxy with the same advice. */
class SecondProxyTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    @ParameterizedTest(name = "class proxies: {0} inside, {1} outside")
    @CsvSource({"true, true", "true, false", "false, false"})
    void everyKindOfMethodRunsUnderItsLock(boolean inside, boolean outside) {
        redis.server().command("FLUSHALL");
        Work work = redis.start(
                        context -> {
                            AopConfigUtils.registerAutoProxyCreatorIfNecessary(context);
                            if (inside) {
                                AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(context);
                            }
                            context.registerBean(
                                    DefaultAdvisorAutoProxyCreator.class,
                                    definition -> definition.getPropertyValues().add("proxyTargetClass", outside));
                        },
                        Worker.class)
                .getBean(Work.class);

        assertThat(AopProxyUtils.getSingletonTarget(work)).isInstanceOf(Advised.class);
        assertThat(work.plain()).isTrue();
        assertThat(work.future().join()).isTrue();
        assertThat(work.mono().block()).isTrue();
        assertThat(work.skippable().block()).isTrue();
        assertThat(work.job()).isTrue();
    }

    interface Work {
        @RedisLocked(name = "a", waitUpTo = "0")
        boolean plain();

        @RedisLocked(name = "a", waitUpTo = "0")
        CompletableFuture<Boolean> future();

        @RedisLocked(name = "a", waitUpTo = "0")
        Mono<Boolean> mono();

        @RedisLocked(name = "a", skipWhenBusy = true)
        Mono<Boolean> skippable();

        @RedisLocked(name = "a", oncePerTick = true)
        Boolean job();
    }

    static class Worker implements Work {
        @Override
        public boolean plain() {
            return redis.isHeld("a");
        }

        @Override
        public CompletableFuture<Boolean> future() {
            return CompletableFuture.completedFuture(plain());
        }

        @Override
        public Mono<Boolean> mono() {
            return Mono.fromSupplier(this::plain);
        }

        @Override
        public Mono<Boolean> skippable() {
            return mono();
        }

        @Override
        @Scheduled(cron = "@daily")
        public Boolean job() {
            return plain();
        }
    }
}
