package io.github.redislock.sample.web;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockInterruptedException;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** The lock's own messages name hosts and processes, so they go to the log and not to the client. */
@RestControllerAdvice
class LockResponses {
    private static final Logger log = LoggerFactory.getLogger(LockResponses.class);

    @ExceptionHandler
    ProblemDetail busy(LockBusyException e) {
        return problem(HttpStatus.CONFLICT, e, "Someone else is changing this. Nothing was changed; try again.");
    }

    @ExceptionHandler({LockUnavailableException.class, LockInterruptedException.class})
    ProblemDetail unavailable(RedisLockException e) {
        return problem(HttpStatus.SERVICE_UNAVAILABLE, e, "Locks are unavailable. Nothing was changed; try again.");
    }

    @ExceptionHandler
    ProblemDetail lost(LockLostException e) {
        return e.workCompleted()
                ? problem(HttpStatus.INTERNAL_SERVER_ERROR, e, "The lock was lost, but the change was saved.")
                : problem(HttpStatus.SERVICE_UNAVAILABLE, e, "The lock was lost. Nothing was changed; try again.");
    }

    private static ProblemDetail problem(HttpStatus status, RedisLockException e, String detail) {
        log.warn("{}", e.getMessage());
        ProblemDetail problem = ProblemDetail.forStatusAndDetail(status, detail);
        problem.setProperty("lock", e.lockName());
        return problem;
    }
}
