package io.github.redislock.internal.queue;

import static io.github.redislock.internal.queue.Simulation.MILLISECOND;

import io.github.redislock.internal.lease.HeldKey;
import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.lease.Terms;
import io.github.redislock.internal.queue.Simulation.Trouble;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.Mode;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Holds a {@link Simulation} to the guarantees, and keeps the first breach of each. */
final class Referee {
    /** Far more than a round trip on links that work. */
    private static final long MOMENT = 50 * MILLISECOND;

    enum Rule {
        ONE_HOLDER,
        REDIS_HAS_WHAT_IS_COUNTED_ON,
        LOSS_IS_FINAL,
        TOKENS_RISE,
        CALLS_END_ON_TIME,
        WORK_BEGINS_WITH_ITS_TTL,
        NO_LOSS_IN_A_SHORT_PAUSE,
        NOBODY_IS_OVERTAKEN,
        BUSY_NEEDS_A_HOLDER
    }

    /** {@code alone} says that its instance had no use for the name when it began. */
    record Call(LocalLocks instance, List<LockKey> keys, Request request, boolean alone) {}

    private record Site(LocalLocks instance, LockKey key) {}

    /** The first waiter of an instance, since when it is entitled to a place in Redis. */
    private record Head(Request request, long since) {}

    private record Refusal(LockKey key, long from, long to) {}

    final Map<Rule, String> breaches = new EnumMap<>(Rule.class);

    private final ManualClock clock;
    private final SimulatedRedis redis;
    private final List<LocalLocks> instances;
    private final Trouble trouble;
    private final Map<Thread, Call> calls = new HashMap<>();
    private final Map<KeyLease, Terms> open = new LinkedHashMap<>();
    private final Set<KeyLease> seenLapsed = new HashSet<>();
    private final Map<LockKey, Long> lastFence = new HashMap<>();
    private final Map<LockKey, TreeSet<Long>> heldAt = new HashMap<>();
    private final List<Refusal> refusals = new ArrayList<>();
    private final Set<Site> inUse = new HashSet<>();
    private Map<Site, Head> heads = Map.of();

    Referee(ManualClock clock, SimulatedRedis redis, List<LocalLocks> instances, Trouble trouble) {
        this.clock = clock;
        this.redis = redis;
        this.instances = instances;
        this.trouble = trouble;
    }

    Call began(LocalLocks instance, List<LockKey> keys, Request request) {
        Call call = new Call(instance, keys, request, !inUse.contains(new Site(instance, keys.get(0))));
        calls.put(request.thread(), call);
        return call;
    }

    /** The outcome is null if the call was cancelled. */
    void ended(Call call, Outcome outcome) {
        long now = clock.now();
        require(now <= call.request.deadline(), Rule.CALLS_END_ON_TIME);
        if (outcome instanceof Outcome.Busy busy) {
            require(now >= call.request.waitEnd(), Rule.CALLS_END_ON_TIME);
            refusals.add(new Refusal(busy.key(), call.request.start(), now));
        } else if (outcome instanceof Outcome.Granted granted) {
            granted.keyLeases().forEach(keyLease -> granted(call, keyLease));
        }
    }

    void close(KeyLease keyLease) {
        Terms terms = open.remove(keyLease);
        Futures.when(keyLease.release(true), (held, failure) -> {
            boolean endedByItself =
                    keyLease.loss() == null || keyLease.loss().contains("hold-at-most") || !terms.autoRenew();
            require(endedByItself || trouble == Trouble.LOSSY_LINKS, Rule.NO_LOSS_IN_A_SHORT_PAUSE);
        });
    }

    void look() {
        Map<LockKey, List<Mode>> held = new HashMap<>();
        for (KeyLease keyLease : open.keySet()) {
            if (keyLease.isHeld()) {
                require(!seenLapsed.contains(keyLease), Rule.LOSS_IS_FINAL);
                List<Mode> others = held.computeIfAbsent(keyLease.key(), absent -> new ArrayList<>());
                int taken = others.stream().mapToInt(Mode::weight).sum();
                require(others.isEmpty() || keyLease.mode().fitsBeside(others.get(0), taken), Rule.ONE_HOLDER);
                others.add(keyLease.mode());
            } else {
                seenLapsed.add(keyLease);
            }
        }
        Map<Site, Head> present = new HashMap<>();
        inUse.clear();
        instances.forEach(instance -> lookAt(instance, present));
        heads = present;
        if (trouble == Trouble.NONE) {
            // A call that withdraws may have had the key for a round trip.
            Simulation.KEYS.stream()
                    .filter(key -> redis.server.exists(key.name()))
                    .forEach(this::sawHolder);
        }
    }

    void finish() {
        if (trouble == Trouble.NONE || trouble == Trouble.STALLED_REPLICATION) {
            for (Refusal refusal : refusals) {
                Long held = heldAt.getOrDefault(refusal.key, new TreeSet<>()).ceiling(refusal.from - MOMENT);
                require(held != null && held <= refusal.to + MOMENT, Rule.BUSY_NEEDS_A_HOLDER);
            }
        }
    }

    private void lookAt(LocalLocks instance, Map<Site, Head> present) {
        instance.requests(Integer.MAX_VALUE).forEach(entry -> {
            Site site = new Site(instance, entry.getKey());
            Head before = heads.get(site);
            inUse.add(site);
            present.putIfAbsent(
                    site,
                    before != null && before.request.equals(entry.getValue())
                            ? before
                            : new Head(entry.getValue(), clock.now()));
        });
        for (HeldKey heldKey : instance.heldKeys().toList()) {
            Site site = new Site(instance, heldKey.token().key());
            inUse.add(site);
            sawHolder(site.key);
            require(
                    heldKey.loss() != null
                            || redis.server.holds(
                                    site.key.name(), heldKey.token().value()),
                    Rule.REDIS_HAS_WHAT_IS_COUNTED_ON);
            // Instances take turns: only a writer keeps a place while its own instance has the name, and only if
            // shared.
            Head head = present.get(site);
            if (head != null
                    && (heldKey.token().mode().isExclusive()
                            || !head.request.terms().mode().isExclusive())) {
                present.remove(site);
            }
        }
    }

    private void granted(Call call, KeyLease keyLease) {
        Terms terms = call.request.terms();
        open.put(keyLease, terms);
        if (terms.fenced() && keyLease.isHeld()) {
            Long before = lastFence.put(keyLease.key(), keyLease.fence());
            require(keyLease.fence() > (before == null ? 0 : before), Rule.TOKENS_RISE);
        }
        // The others get their lease some time before they are told.
        if (call.keys.size() == 1 && !terms.fenced()) {
            require(terms.canBeginWith(keyLease.deadline() - clock.now()), Rule.WORK_BEGINS_WITH_ITS_TTL);
            require(!overtookHere(call) && !overtookElsewhere(call), Rule.NOBODY_IS_OVERTAKEN);
        }
    }

    private boolean overtookHere(Call call) {
        return call.instance
                .requests(Integer.MAX_VALUE)
                .filter(entry -> entry.getKey().equals(call.keys.get(0)))
                .map(Map.Entry::getValue)
                .filter(other -> other.waitEnd() > other.start() && other.start() < clock.now())
                .anyMatch(other -> calls.get(other.thread()).request.start() < call.request.start());
    }

    private boolean overtookElsewhere(Call call) {
        return trouble == Trouble.NONE
                && call.alone
                && instances.stream()
                        .map(instance -> heads.get(new Site(instance, call.keys.get(0))))
                        .anyMatch(head -> head != null
                                && head.since < call.request.start() - MOMENT
                                && head.request.waitEnd() > clock.now()
                                && (head.request.terms().mode().isExclusive()
                                        || call.request.terms().mode().isExclusive()));
    }

    private void sawHolder(LockKey key) {
        heldAt.computeIfAbsent(key, absent -> new TreeSet<>()).add(clock.now());
    }

    private void require(boolean condition, Rule rule) {
        if (!condition) {
            breaches.putIfAbsent(rule, "at " + clock.now() / MILLISECOND + " ms");
        }
    }
}
