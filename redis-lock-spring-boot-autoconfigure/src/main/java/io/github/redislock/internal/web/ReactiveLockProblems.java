package io.github.redislock.internal.web;

import org.springframework.core.Ordered;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Answers in WebFlux, after the application's {@code @ExceptionHandler} methods. */
public final class ReactiveLockProblems implements WebExceptionHandler, Ordered {

    /** Just before Boot's handler, which answers everything. At the same order, the application's beans come first. */
    @Override
    public int getOrder() {
        return -2;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
        ServerHttpResponse response = exchange.getResponse();
        LockProblem problem = response.isCommitted() ? null : LockProblem.report(failure);
        if (problem == null) {
            return Mono.error(failure);
        }
        byte[] body = problem.json();
        response.setStatusCode(problem.status);
        response.getHeaders().setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        response.getHeaders().setContentLength(body.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
