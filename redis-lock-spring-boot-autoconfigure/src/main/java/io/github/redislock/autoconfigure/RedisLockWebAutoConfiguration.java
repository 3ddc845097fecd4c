package io.github.redislock.autoconfigure;

import io.github.redislock.internal.web.ReactiveLockProblems;
import io.github.redislock.internal.web.ServletLockProblems;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Answers 409 for a busy lock and 503 for an outage, unless the application handles the exception. Exclude this class
 * to leave them to Boot's error handling.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.web.reactive.error.ErrorWebFluxAutoConfiguration",
            "org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration"
        })
public final class RedisLockWebAutoConfiguration {

    RedisLockWebAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(name = "org.springframework.web.servlet.HandlerExceptionResolver")
    static final class Mvc {

        @Bean
        ServletLockProblems redisLockProblems() {
            return new ServletLockProblems();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static final class WebFlux {

        /** An application that has replaced Boot's error handler answers every failure itself. */
        @Bean
        @ConditionalOnMissingBean(
                type = {
                    "org.springframework.boot.web.reactive.error.ErrorWebExceptionHandler",
                    "org.springframework.boot.webflux.error.ErrorWebExceptionHandler"
                })
        ReactiveLockProblems redisLockProblems() {
            return new ReactiveLockProblems();
        }
    }
}
