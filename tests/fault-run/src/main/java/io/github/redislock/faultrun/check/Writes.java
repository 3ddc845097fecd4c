package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Stored;
import io.github.redislock.faultrun.history.Event.Wrote;
import io.github.redislock.faultrun.history.History;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Each write adds one to a counter, so a write is lost if its value is written twice or the counter ends below it. */
final class Writes {

    private Writes() {}

    static Stream<Violation> lost(History history) {
        record Key(String name, long value) {}
        Map<String, Stored> stored =
                history.all(Stored.class).stream().collect(Collectors.toMap(Stored::name, end -> end));
        Map<Key, Wrote> first = new HashMap<>();
        List<Violation> found = new ArrayList<>();
        for (Wrote write : history.all(Wrote.class)) {
            Wrote overwritten = first.putIfAbsent(new Key(write.name(), write.value()), write);
            Stored end = stored.get(write.name());
            if (overwritten != null) {
                found.add(new Violation(Rule.NO_WRITE_LOST, write.time(), overwritten + " and " + write));
            } else if (end != null && end.value() < write.value()) {
                found.add(new Violation(Rule.NO_WRITE_LOST, write.time(), write + " but " + end));
            }
        }
        return found.stream();
    }
}
