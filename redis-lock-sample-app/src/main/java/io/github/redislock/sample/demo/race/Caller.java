package io.github.redislock.sample.demo.race;

import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;

/** One of the competing requests, such as {@code B3}: the third on instance B. */
record Caller(@NotNull Instance instance, @Positive int number) {

    String label() {
        return instance.name() + number;
    }

    enum Instance {
        A,
        B
    }
}
