package io.github.redislock.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.webflux.error.ErrorWebExceptionHandler;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** What a client gets from MVC and from WebFlux, over real HTTP. */
@ExtendWith(OutputCaptureExtension.class)
class HttpAnswersTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static final List<String> LOCKED = List.of("/plain", "/future", "/mono", "/skipped", "/skipped-mono");

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void busyIs409AndAnOutageIs503(WebApplicationType stack, CapturedOutput log) {
        try (WebServer server = new WebServer(redis, stack, Payments.class, Handled.class, Advice.class)) {
            LOCKED.forEach(path -> assertThat(server.post(path).body()).isEqualTo("done"));

            try (Lease held = redis.rival().acquire("secret-name")) {
                LOCKED.forEach(path -> assertProblem(server.post(path), 409));
                assertProblem(server.post("/joined"), 409);
                assertThat(server.post("/own-status").statusCode()).isEqualTo(429);
                assertThat(server.post("/handled").statusCode()).isEqualTo(423);
            }

            server.context().getBean(RedisLockTemplate.class).close();
            LOCKED.forEach(path -> assertProblem(server.post(path), 503));
            assertThat(log).contains("Answering 503", "secret-name").doesNotContain("\tat ");

            assertThat(server.post("/broken").statusCode()).isEqualTo(500);
        }
    }

    @Test
    void anErrorHandlerThatReplacesBootsGetsTheFailure() {
        try (WebServer server = new WebServer(redis, WebApplicationType.REACTIVE, Payments.class, OwnErrors.class);
                Lease held = redis.rival().acquire("secret-name")) {
            assertThat(server.post("/mono").statusCode()).isEqualTo(423);
        }
    }

    private static void assertProblem(HttpResponse<String> response, int status) {
        assertThat(response.statusCode()).as(response.uri().getPath()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
        assertThat(response.body()).contains("\"status\":" + status).doesNotContain("secret-name", "127.0.0.1", "pid");
    }

    @RestController
    static class Payments {
        private final RedisLockOperations locks;

        Payments(RedisLockOperations locks) {
            this.locks = locks;
        }

        @PostMapping("/plain")
        @RedisLocked(name = "secret-name", waitUpTo = "0")
        String plain() {
            return "done";
        }

        @PostMapping("/future")
        @RedisLocked(name = "secret-name", waitUpTo = "0")
        CompletableFuture<String> future() {
            return CompletableFuture.completedFuture("done");
        }

        @PostMapping("/mono")
        @RedisLocked(name = "secret-name", waitUpTo = "0")
        Mono<String> mono() {
            return Mono.just("done");
        }

        @PostMapping("/skipped")
        @RedisLocked(name = "secret-name", skipWhenBusy = true)
        String skipped() {
            return "done";
        }

        @PostMapping("/skipped-mono")
        @RedisLocked(name = "secret-name", skipWhenBusy = true)
        Mono<String> skippedMono() {
            return Mono.just("done");
        }

        @PostMapping("/joined")
        void joined() {
            locks.lock("secret-name").maxAttempts(1).acquireAsync().join().close();
        }

        @PostMapping("/own-status")
        void ownStatus() {
            try {
                locks.lock("secret-name").maxAttempts(1).run(lease -> {});
            } catch (LockBusyException e) {
                throw new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS, "Slow down", e);
            }
        }

        @PostMapping("/broken")
        void broken() {
            throw new IllegalStateException("not about locks");
        }
    }

    @RestController
    static class Handled {
        @PostMapping("/handled")
        @RedisLocked(name = "secret-name", skipWhenBusy = true)
        void handled() {}
    }

    @Order(-1)
    static class OwnErrors implements ErrorWebExceptionHandler {
        @Override
        public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
            exchange.getResponse().setStatusCode(HttpStatus.LOCKED);
            return exchange.getResponse().setComplete();
        }
    }

    @RestControllerAdvice(assignableTypes = Handled.class)
    static class Advice {
        @ExceptionHandler(LockBusyException.class)
        @ResponseStatus(HttpStatus.LOCKED)
        void busy() {}
    }
}
