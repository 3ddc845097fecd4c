package io.github.redislock.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list whose elements carry the links: removal takes constant time and nothing is allocated, which
 * keeps a held lock small. An element is in one chain at most. Not thread-safe.
 */
public final class Chain<T extends Chain.Element<T>> {
    private @Nullable T first;
    private @Nullable T last;
    private int size;

    public void add(T added) {
        Element<T> element = added;
        element.previous = last;
        if (last == null) {
            first = added;
        } else {
            links(last).next = added;
        }
        last = added;
        size++;
    }

    /** Returns false if the element was not in the chain. */
    public boolean remove(T removed) {
        if (!contains(removed)) {
            return false;
        }
        Element<T> element = removed;
        if (element.previous == null) {
            first = element.next;
        } else {
            links(element.previous).next = element.next;
        }
        if (element.next == null) {
            last = element.previous;
        } else {
            links(element.next).previous = element.previous;
        }
        element.previous = null;
        element.next = null;
        size--;
        return true;
    }

    public boolean contains(T element) {
        return first == element || links(element).previous != null;
    }

    public @Nullable T first() {
        return first;
    }

    public @Nullable T last() {
        return last;
    }

    public @Nullable T after(T element) {
        return links(element).next;
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public List<T> copy() {
        List<T> copy = new ArrayList<>(size);
        for (T element = first; element != null; element = after(element)) {
            copy.add(element);
        }
        return copy;
    }

    private Element<T> links(T element) {
        return element;
    }

    public abstract static class Element<T> {
        private @Nullable T previous;
        private @Nullable T next;
    }
}
