package io.github.redislock.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.LockUnavailableException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * The problem details for a lock that could not be taken. The text is fixed, because an exception's message would
 * reveal lock names and hosts.
 */
enum LockProblem {
    BUSY(HttpStatus.CONFLICT, "Another request is working on this resource. Try again later."),
    UNAVAILABLE(HttpStatus.SERVICE_UNAVAILABLE, "The request cannot be processed now. Try again later.");

    private static final Log log = LogFactory.getLog(LockProblem.class);

    final HttpStatus status;
    private final String detail;

    LockProblem(HttpStatus status, String detail) {
        this.status = status;
        this.detail = detail;
    }

    /**
     * Finds the problem in a failure or its causes, and logs it. Returns null if there is none, or if the failure has
     * its own HTTP status.
     */
    static @Nullable LockProblem report(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = failure;
                cause != null && seen.add(cause) && !hasStatus(cause);
                cause = cause.getCause()) {
            if (cause instanceof LockBusyException) {
                log.debug("Answering 409: " + cause.getMessage());
                return BUSY;
            }
            if (cause instanceof LockUnavailableException || cause instanceof LockInterruptedException) {
                log.warn("Answering 503: " + cause.getMessage());
                return UNAVAILABLE;
            }
        }
        return null;
    }

    /** Written here, so that the answer needs no JSON library and is the same whatever the request accepts. */
    byte[] json() {
        return "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\"}"
                .formatted(status.getReasonPhrase(), status.value(), detail)
                .getBytes(UTF_8);
    }

    private static boolean hasStatus(Throwable failure) {
        return failure instanceof ErrorResponse
                || AnnotatedElementUtils.hasAnnotation(failure.getClass(), ResponseStatus.class);
    }
}
