package io.github.redislock.faultrun;

import io.github.redislock.faultrun.check.Checker;
import io.github.redislock.faultrun.check.Progress;
import io.github.redislock.faultrun.check.Violation;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Called;
import io.github.redislock.faultrun.history.Event.FencedOff;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.Lost;
import io.github.redislock.faultrun.history.Event.Stalled;
import io.github.redislock.faultrun.history.Event.Wrote;
import io.github.redislock.faultrun.history.History;
import io.github.redislock.faultrun.worker.Worker;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run did, and what the checker made of it. */
record Result(FaultRun run, History history, List<Violation> violations) {
    private static final int SHOWN_PER_RULE = 5;

    Result(FaultRun run, History history) {
        this(run, history, Checker.check(history, Worker.TTL));
    }

    @Override
    public String toString() {
        List<Injected> faults = history.all(Injected.class);
        Stream<Held> leases = history.all(Held.class).stream()
                .collect(Collectors.toMap(held -> held.worker() + "/" + held.lease(), held -> held, (a, b) -> a))
                .values()
                .stream();
        long starved = history.all(Stalled.class).stream()
                .filter(stall -> stall.worker().equals(Event.RUN))
                .mapToLong(stall -> stall.time() - stall.since())
                .sum();
        StringBuilder text = new StringBuilder("""
                %s, %s, seed %d: %d faults, %d violations
                  faults    %s
                  leases    %s, %d lost
                  calls     %d
                  writes    %d acknowledged, %d fenced off
                  recovery  %d ms at the slowest
                  starved   %d ms
                  history   %s
                """.formatted(
                        run.topology(),
                        run.build().client(),
                        run.seed(),
                        faults.size(),
                        violations.size(),
                        count(faults.stream(), Injected::kind),
                        count(leases, held -> held.mode().name()),
                        history.all(Lost.class).size(),
                        history.all(Called.class).size(),
                        history.all(Wrote.class).size(),
                        history.all(FencedOff.class).size(),
                        Progress.slowest(history).toMillis(),
                        starved / 1_000_000,
                        run.historyFile()));
        violations.stream().collect(Collectors.groupingBy(Violation::rule)).forEach((rule, found) -> {
            text.append("  %d of %s%n".formatted(found.size(), rule));
            found.stream().limit(SHOWN_PER_RULE).forEach(one -> text.append("    %s%n".formatted(one.evidence())));
        });
        return text.toString();
    }

    private static <T> Map<String, Long> count(Stream<T> items, Function<T, String> kind) {
        return items.collect(Collectors.groupingBy(kind, TreeMap::new, Collectors.counting()));
    }
}
