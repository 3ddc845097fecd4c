package io.github.redislock.sample.web;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.MessageSourceResolvable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.validation.FieldError;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.MismatchedInputException;

/** Names the field and the rule, which Spring's own problem details leave out. */
@RestControllerAdvice
class BadInputResponses extends ResponseEntityExceptionHandler {

    @Override
    protected ResponseEntity<Object> handleHandlerMethodValidationException(
            HandlerMethodValidationException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return badRequest(e.getParameterValidationResults().stream()
                .flatMap(result ->
                        describe(result.getMethodParameter().getParameterName(), result.getResolvableErrors())));
    }

    @Override
    protected ResponseEntity<Object> handleMethodArgumentNotValid(
            MethodArgumentNotValidException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return badRequest(describe(e.getObjectName(), e.getAllErrors()));
    }

    @Override
    protected ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        List<JacksonException.Reference> path =
                e.getCause() instanceof MismatchedInputException mismatch ? mismatch.getPath() : List.of();
        return badRequest(Stream.of(
                path.isEmpty()
                        ? "The body must be a JSON object"
                        : path.get(0).getPropertyName() + " has the wrong type"));
    }

    private static Stream<String> describe(@Nullable String parameter, List<? extends MessageSourceResolvable> errors) {
        return errors.stream()
                .map(error -> (error instanceof FieldError field ? field.getField() : parameter) + " "
                        + Objects.toString(error.getDefaultMessage(), "is invalid"));
    }

    private static ResponseEntity<Object> badRequest(Stream<String> faults) {
        String detail = faults.distinct().sorted().limit(5).collect(Collectors.joining("; "));
        return ResponseEntity.of(ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, detail))
                .build();
    }
}
