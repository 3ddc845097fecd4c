package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.history.Event.Stalled;
import io.github.redislock.faultrun.history.History;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The time in which a process did not run. */
final class Stalls {
    private final Map<String, List<Stalled>> bySource;

    Stalls(History history) {
        bySource = history.all(Stalled.class).stream().collect(Collectors.groupingBy(Stalled::worker));
    }

    long between(String source, long from, long to) {
        return bySource.getOrDefault(source, List.of()).stream()
                .mapToLong(stall -> Math.max(0, Math.min(to, stall.time()) - Math.max(from, stall.since())))
                .sum();
    }
}
