package io.github.redislock.faultrun.history;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Events in order of time. */
public final class History {
    private final List<Event> events;

    public History(Collection<? extends Event> events) {
        this.events = events.stream()
                .<Event>map(event -> event)
                .sorted(Comparator.comparingLong(Event::time))
                .toList();
    }

    public <E extends Event> List<E> all(Class<E> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The time of the last event. */
    public long end() {
        return events.isEmpty() ? 0 : events.get(events.size() - 1).time();
    }
}
