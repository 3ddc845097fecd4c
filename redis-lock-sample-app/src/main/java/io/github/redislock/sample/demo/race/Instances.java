package io.github.redislock.sample.demo.race;

import io.github.redislock.sample.demo.launch.Deployment;
import io.github.redislock.sample.web.Name;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestClientResponseException;
import org.springframework.web.server.ResponseStatusException;

/** Reaches both instances over HTTP, as a load balancer would. */
@Component
class Instances {
    /** Longer than a caller can wait for its lock. */
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final RestClient http;
    private final Environment environment;
    private final Optional<Deployment> deployment;

    Instances(Environment environment, Optional<Deployment> deployment) {
        SimpleClientHttpRequestFactory requests = new SimpleClientHttpRequestFactory();
        requests.setConnectTimeout(TIMEOUT);
        requests.setReadTimeout(TIMEOUT);
        this.http = RestClient.builder().requestFactory(requests).build();
        this.environment = environment;
        this.deployment = deployment;
    }

    /** Waits for instance B to start. Only instance A knows where both are, so on B this fails. */
    int awaitB() {
        return deployment
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "This is instance B. Races start on instance A."))
                .instanceB()
                .port();
    }

    String url(Caller.Instance instance) {
        int port = instance == Caller.Instance.A
                ? environment.getRequiredProperty("local.server.port", Integer.class)
                : awaitB();
        return "http://127.0.0.1:" + port;
    }

    /** Has the caller's instance do the work. A refusal keeps its status and its detail. */
    Span send(Call call) {
        Caller.Instance instance = call.caller().instance();
        try {
            return Objects.requireNonNull(http.post()
                    .uri(url(instance) + "/demo/calls")
                    .body(call)
                    .retrieve()
                    .body(Span.class));
        } catch (RestClientResponseException e) {
            ProblemDetail problem = Objects.requireNonNull(e.getResponseBodyAs(ProblemDetail.class));
            throw new ErrorResponseException(e.getStatusCode(), problem, e);
        } catch (RestClientException e) {
            throw new ResponseStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE, "Instance " + instance + " does not answer.", e);
        }
    }

    record Call(
            @NotNull String story,
            @Name String subject,
            @NotNull @Valid Caller caller,
            boolean locked) {}
}
