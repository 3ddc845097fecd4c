package io.github.redislock.sample.web;

import jakarta.validation.Constraint;
import jakarta.validation.Payload;
import jakarta.validation.ReportAsSingleViolation;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A sum of money that the database stores without rounding. */
@NotNull
@Positive
@Max(1_000_000_000)
@Digits(integer = 10, fraction = 8)
@ReportAsSingleViolation
@Constraint(validatedBy = {})
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Amount {
    String message() default "must be a number above 0 and up to 1000000000, with at most 8 decimals";

    Class<?>[] groups() default {};

    Class<? extends Payload>[] payload() default {};
}
