package io.github.redislock.benchmarks;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The {@code count} keys of a load. {@code draw} gives a key at random for the caller of a given number. */
record Keys(int count, IntUnaryOperator draw) {

    static Keys own(int callers, Mode mode) {
        int each = mode.names();
        return new Keys(callers * each, caller -> caller * each + random().nextInt(each));
    }

    static Keys shared(int count) {
        return new Keys(count, caller -> random().nextInt(count));
    }

    /** Close to Zipf's law: the nth key is wanted about 1/n as often as the first. */
    static Keys skewed(int count) {
        return new Keys(count, caller -> (int) Math.pow(count + 1, random().nextDouble()) - 1);
    }

    /** So many different keys, in order. */
    int[] pick(int caller, int names) {
        return names == 1
                ? new int[] {draw.applyAsInt(caller)}
                : IntStream.generate(() -> draw.applyAsInt(caller))
                        .distinct()
                        .limit(names)
                        .sorted()
                        .toArray();
    }

    private static ThreadLocalRandom random() {
        return ThreadLocalRandom.current();
    }
}
