package io.github.redislock.internal;

import java.util.ArrayList;
import java.util.List;

/** Splits a list for SQL statements, because databases limit the number of parameters in one statement. */
public final class Batches {
    /** The largest number of elements in a batch. */
    public static final int SIZE = 500;

    private Batches() {}

    /** Returns consecutive views of the list. */
    public static <T> List<List<T>> of(List<T> all) {
        List<List<T>> batches = new ArrayList<>();
        for (int from = 0; from < all.size(); from += SIZE) {
            batches.add(all.subList(from, Math.min(from + SIZE, all.size())));
        }
        return batches;
    }
}
