package io.github.redislock.internal.web;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers in Spring MVC. It has no order, so the application's handlers and resolvers come first. */
public final class ServletLockProblems implements HandlerExceptionResolver {

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception failure) {
        LockProblem problem = response.isCommitted() ? null : LockProblem.report(failure);
        if (problem == null) {
            return null;
        }
        byte[] body = problem.json();
        response.resetBuffer();
        response.setStatus(problem.status.value());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        try {
            response.getOutputStream().write(body);
        } catch (IOException | IllegalStateException e) {
            // The client has gone, or the controller uses the response's writer. Send the status without a body.
            response.setContentLength(0);
        }
        return new ModelAndView();
    }
}
