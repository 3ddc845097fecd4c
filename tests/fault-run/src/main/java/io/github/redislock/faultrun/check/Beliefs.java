package io.github.redislock.faultrun.check;

import io.github.redislock.faultrun.check.Violation.Rule;
import io.github.redislock.faultrun.history.Event.Held;
import io.github.redislock.faultrun.history.Event.Mode;
import io.github.redislock.faultrun.history.History;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** When each lease was believed held. Exclusion and token order are judged on these intervals, with no tolerance. */
final class Beliefs {
    private final Collection<List<Held>> byName;

    Beliefs(History history) {
        record Key(String worker, long lease, String name) {}
        Map<Key, Held> longest = new LinkedHashMap<>();
        for (Held held : history.all(Held.class)) {
            longest.put(new Key(held.worker(), held.lease(), held.name()), held);
        }
        byName = longest.values().stream()
                .sorted(Comparator.comparingLong(Held::since))
                .collect(Collectors.groupingBy(Held::name))
                .values();
    }

    Stream<Violation> conflicts() {
        List<Violation> found = new ArrayList<>();
        for (List<Held> leases : byName) {
            List<Held> holders = new ArrayList<>();
            for (Held next : leases) {
                holders.removeIf(holder -> holder.time() <= next.since());
                holders.add(next);
                brokenBy(next, holders).ifPresent(rule -> found.add(new Violation(rule, next.since(), "" + holders)));
            }
        }
        return found.stream();
    }

    private static Optional<Rule> brokenBy(Held last, List<Held> holders) {
        if (holders.size() == 1) {
            return Optional.empty();
        }
        long readers = holders.stream().filter(held -> held.mode() == Mode.READ).count();
        return switch (last.mode()) {
            case LEADER -> Optional.of(Rule.ONE_LEADER);
            case PERMIT ->
                Optional.of(Rule.NO_MORE_HOLDERS_THAN_PERMITS).filter(rule -> holders.size() > last.permits());
            case READ -> Optional.of(Rule.NO_WRITER_BESIDE_A_READER).filter(rule -> readers < holders.size());
            case EXCLUSIVE -> Optional.of(readers > 0 ? Rule.NO_WRITER_BESIDE_A_READER : Rule.ONE_HOLDER);
        };
    }

    Stream<Violation> fallingTokens() {
        List<Violation> found = new ArrayList<>();
        for (List<Held> leases : byName) {
            List<Held> fenced =
                    leases.stream().filter(held -> held.token() != 0).toList();
            for (int i = 1; i < fenced.size(); i++) {
                Held before = fenced.get(i - 1);
                Held after = fenced.get(i);
                if (after.token() <= before.token()) {
                    found.add(new Violation(Rule.TOKENS_RISE, after.since(), before + " then " + after));
                }
            }
        }
        return found.stream();
    }
}
