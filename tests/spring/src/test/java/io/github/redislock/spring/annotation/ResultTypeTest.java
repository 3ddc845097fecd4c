package io.github.redislock.spring.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.RedisLocked;
import io.github.redislock.spring.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.ui.ConcurrentModel;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.reactive.result.view.FragmentsRendering;
import org.springframework.web.reactive.result.view.Rendering;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Of the results that MVC and WebFlux accept, each one is finished under the lock or is refused. */
class ResultTypeTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    private static Untyped controller;

    @BeforeAll
    static void start() {
        controller = redis.start(Untyped.class).getBean(Untyped.class);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                OfCallable.class,
                OfStream.class,
                OfEntityOfStreamingBody.class,
                OfMonoOfEntityOfFlux.class,
                OfFutureOfEmitter.class
            })
    void aDeclaredTypeFailsStartUp(Class<?> bean) {
        assertThatThrownBy(() -> redis.start(bean))
                .rootCause()
                .hasMessageContainingAll(bean.getName() + ".get()", "cannot be held to the end");
    }

    static Stream<Object> unfinished() {
        Mono<String> later = Mono.just("later");
        return Stream.of(
                (Callable<String>) () -> "later",
                new WebAsyncTask<>(() -> "later"),
                new DeferredResult<String>(),
                new ResponseBodyEmitter(),
                new SseEmitter(),
                (StreamingResponseBody) out -> {},
                new CompletableFuture<String>(),
                later,
                Stream.of("later"),
                List.of("later").iterator(),
                Optional.of(later),
                ResponseEntity.ok(later),
                ResponseEntity.ok((StreamingResponseBody) out -> {}),
                Map.of("attribute", later),
                new ConcurrentModel("attribute", later),
                Rendering.view("page").modelAttribute("attribute", later).build(),
                FragmentsRendering.fragment("page").build(),
                ServerResponse.async(new CompletableFuture<ServerResponse>()),
                ServerResponse.sse(events -> {}),
                ServerResponse.ok().stream(stream -> {}),
                ServerResponse.ok().body(later),
                org.springframework.web.reactive.function.server.ServerResponse.ok()
                        .body(Flux.just("later"), String.class)
                        .block(),
                org.springframework.web.reactive.function.server.ServerResponse.ok()
                        .render("page", Map.of("attribute", later))
                        .block());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("unfinished")
    void aValueBehindAnotherTypeIsRefused(Object value) {
        assertThatIllegalStateException()
                .isThrownBy(() -> controller.plain(value))
                .withMessageContainingAll("Untyped.plain(", "cannot be held to the end");
        assertThatThrownBy(controller.future(value)::join).rootCause().hasMessageContaining("Untyped.future(");
        assertThatIllegalStateException()
                .isThrownBy(controller.mono(value)::block)
                .withMessageContaining("Untyped.mono(");
        assertThat(redis.keys("*")).isEmpty();
    }

    static Stream<Object> finished() {
        return Stream.of(
                "page",
                List.of(1),
                Map.of("attribute", 1),
                new HttpHeaders(),
                ProblemDetail.forStatus(400),
                new ModelAndView("page"),
                ResponseEntity.noContent().build(),
                ResponseEntity.ok("done"),
                CompletableFuture.completedFuture("done"),
                Rendering.redirectTo("/").build(),
                ServerResponse.ok().body("done"),
                org.springframework.web.reactive.function.server.ServerResponse.ok()
                        .bodyValue("done")
                        .block());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("finished")
    void aFinishedValuePasses(Object value) {
        assertThat(controller.plain(value)).isSameAs(value);
        assertThat(controller.future(value).join()).isSameAs(value);
        assertThat(controller.mono(value).block()).isSameAs(value);
    }

    @RestController
    static class Untyped {
        @GetMapping("/plain")
        @RedisLocked("a")
        Object plain(Object value) {
            return value;
        }

        @GetMapping("/future")
        @RedisLocked("a")
        CompletableFuture<Object> future(Object value) {
            return CompletableFuture.completedFuture(value);
        }

        @GetMapping("/mono")
        @RedisLocked("a")
        Mono<Object> mono(Object value) {
            return Mono.just(value);
        }
    }

    static class OfCallable {
        @RedisLocked("a")
        Callable<String> get() {
            return null;
        }
    }

    @RestController
    static class OfStream {
        @GetMapping
        @RedisLocked("a")
        Stream<String> get() {
            return null;
        }
    }

    static class OfEntityOfStreamingBody {
        @RedisLocked("a")
        ResponseEntity<StreamingResponseBody> get() {
            return null;
        }
    }

    static class OfMonoOfEntityOfFlux {
        @RedisLocked("a")
        Mono<ResponseEntity<Flux<String>>> get() {
            return null;
        }
    }

    static class OfFutureOfEmitter {
        @RedisLocked("a")
        CompletableFuture<SseEmitter> get() {
            return null;
        }
    }
}
