package io.github.redislock.internal.link;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The items that wait to be sent, urgent ones first. Its owner guards it. */
final class Backlog<T extends Backlog.Item> {

    /** Above the 10,000 names of a {@code lockAll}. Urgent calls need no limit, as each belongs to a held lock. */
    static final int MOST_ORDINARY = 50_000;

    private final Deque<T> urgent = new ArrayDeque<>();
    private final Deque<T> ordinary = new ArrayDeque<>();

    static OverloadException overload(Object server) {
        return new OverloadException(
                "The limit of 50,000 calls that wait to be sent to " + server + " has been reached");
    }

    /** False if there is no room. */
    boolean add(T item) {
        return item.isUrgent() ? urgent.add(item) : ordinary.size() < MOST_ORDINARY && ordinary.add(item);
    }

    boolean isEmpty() {
        return urgent.isEmpty() && ordinary.isEmpty();
    }

    boolean hasUrgent() {
        return !urgent.isEmpty();
    }

    /** Takes up to {@code most}, but ordinary ones only while fewer than {@code mostOrdinary} have been taken. */
    List<T> take(int most, int mostOrdinary) {
        List<T> taken = new ArrayList<>();
        while (taken.size() < most && !urgent.isEmpty()) {
            taken.add(urgent.remove());
        }
        while (taken.size() < Math.min(most, mostOrdinary) && !ordinary.isEmpty()) {
            taken.add(ordinary.remove());
        }
        return taken;
    }

    List<T> removeAll() {
        return take(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    List<T> removeOlderThan(long nanos, boolean urgentToo) {
        List<T> expired = new ArrayList<>();
        long now = System.nanoTime();
        for (Deque<T> queue : urgentToo ? List.of(urgent, ordinary) : List.of(ordinary)) {
            while (!queue.isEmpty() && now - queue.element().madeAt >= nanos) {
                expired.add(queue.remove());
            }
        }
        return expired;
    }

    abstract static class Item {

        final long madeAt = System.nanoTime();

        abstract boolean isUrgent();

        abstract void fail(Throwable failure);
    }
}
