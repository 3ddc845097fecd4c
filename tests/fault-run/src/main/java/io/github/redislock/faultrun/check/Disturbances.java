package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Due;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.Stalled;
import io.github.redislock.faultrun.history.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** When faults and stalls may have affected a worker. A fault counts until all faults of its round are over. */
final class Disturbances {
    /** For reconnecting, and for the retries that were planned meanwhile. */
    private static final long RECOVERY = Duration.ofSeconds(2).toNanos();

    private static final String STALL = "STALL";

    private record Span(String target, String kind, long from, long to) {}

    private final List<Span> spans = new ArrayList<>();

    Disturbances(History history) {
        TreeSet<Long> calm =
                history.all(Due.class).stream().map(Due::time).collect(Collectors.toCollection(TreeSet::new));
        for (Injected fault : history.all(Injected.class)) {
            // Resharding costs no lease, but suspends the queue.
            if (!fault.kind().equals("FLUSH_SCRIPTS")) {
                long over = Objects.requireNonNullElse(calm.ceiling(fault.time()), history.end());
                spans.add(new Span(fault.target(), fault.kind(), fault.time(), over + RECOVERY));
            }
        }
        for (Stalled stall : history.all(Stalled.class)) {
            spans.add(new Span(
                    stall.worker(),
                    STALL,
                    stall.since(),
                    stall.time() + Math.min(RECOVERY, 2 * (stall.time() - stall.since()))));
        }
        spans.sort(Comparator.comparingLong(Span::from).reversed());
    }

    boolean reached(String worker, long from, long to) {
        return any(from, to, span -> reaches(span, worker));
    }

    /** Whether a worker may have left a key behind that nobody holds. Stalled replication alone must not do that. */
    boolean couldOrphan(String worker, long from, long to) {
        return any(from, to, span -> reaches(span, worker) && !span.kind.contains("REPLICA"));
    }

    boolean killedAnother(String worker, long from, long to) {
        return any(from, to, span -> span.kind.equals("KILL_WORKER") && !span.target.equals(worker));
    }

    boolean failedOver(long from, long to) {
        return any(from, to, span -> span.kind.endsWith("FAILOVER"));
    }

    /** Since when the worker has had no rest, or empty if it is undisturbed at this time. */
    OptionalLong unbrokenSince(String worker, long time) {
        List<Span> own = spans.stream().filter(span -> reaches(span, worker)).toList();
        long since = time;
        for (Span span : own) {
            if (span.from < since && span.to >= since) {
                since = span.from;
            }
        }
        return since == time ? OptionalLong.empty() : OptionalLong.of(since);
    }

    private boolean any(long from, long to, Predicate<Span> which) {
        return spans.stream().anyMatch(span -> span.from <= to && span.to >= from && which.test(span));
    }

    private static boolean reaches(Span span, String worker) {
        return span.target.equals(worker) || span.target.equals(Event.RUN);
    }
}
