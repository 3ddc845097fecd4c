package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.fault.Kind.Target;
import io.github.redislock.faultrun.worker.Route.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Draws rounds of faults from a seed. A round has lanes that run side by side, each a fault after another: one for the
 * servers, and one each for the links and the process of every worker but one, which is spared to take over. Every
 * fifth round is given to one long fault.
 */
public final class Schedule {
    public static final int WORKERS = 3;

    private static final Duration ROUND = Duration.ofSeconds(2);
    private static final int LONG_ROUND_EVERY = 5;

    private final Topology topology;
    private final SplittableRandom random;
    private final SplittableRandom longRandom;
    private int rounds;

    public Schedule(Topology topology, long seed) {
        this.topology = topology;
        this.random = new SplittableRandom(
                seed * Topology.values().length + topology.name().hashCode());
        this.longRandom = new SplittableRandom(seed);
    }

    public List<List<Fault>> nextRound() {
        if (++rounds % LONG_ROUND_EVERY == 0) {
            return longRound(
                    longKinds().get(rounds / LONG_ROUND_EVERY % longKinds().size()));
        }
        List<List<Fault>> lanes = new ArrayList<>();
        lanes.add(lane(0, Target.SERVER, Target.REPLICATION, Target.SLOT));
        int spared = random.nextInt(WORKERS);
        for (int worker = 0; worker < WORKERS; worker++) {
            if (worker != spared) {
                lanes.add(lane(worker, Target.LINK));
                if (random.nextInt(3) == 0) {
                    lanes.add(lane(worker, Target.WORKER));
                }
            }
        }
        return lanes;
    }

    private List<Kind> longKinds() {
        return Arrays.stream(Kind.values())
                .filter(kind -> kind.isLong() && kind.fits(topology))
                .toList();
    }

    /** A worker's connections are cut in the middle of it, so that it must find its way anew. */
    public List<List<Fault>> longRound(Kind kind) {
        Duration length = Duration.ofMillis(longRandom.nextInt(5000, 7000));
        int worker = longRandom.nextInt(WORKERS);
        return List.of(
                List.of(new Fault(kind, worker, Duration.ZERO, length, longRandom.nextLong())),
                List.of(new Fault(Kind.CUT, worker, length.dividedBy(2), Duration.ZERO, longRandom.nextLong())));
    }

    private List<Fault> lane(int worker, Target... targets) {
        List<Kind> kinds = Arrays.stream(Kind.values())
                .filter(kind -> kind.fits(topology) && List.of(targets).contains(kind.target))
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
        List<Fault> lane = new ArrayList<>();
        Duration used = Duration.ZERO;
        while (used.compareTo(ROUND) < 0) {
            Kind kind = kinds.get(random.nextInt(kinds.size()));
            Fault fault = new Fault(kind, worker, millis(100, 600), length(kind), random.nextLong());
            lane.add(fault);
            used = used.plus(fault.after()).plus(fault.length());
            // The next round finds the worker started again, and the shard with a replica that every worker knows of.
            if (kind == Kind.KILL_WORKER || kind.isFailover()) {
                break;
            }
        }
        return lane;
    }

    private Duration length(Kind kind) {
        return switch (kind) {
            case KILL_WORKER, CUT, HALF_OPEN, FLUSH_SCRIPTS -> millis(200, 600);
            // Short enough that the servers do not start a failover of their own.
            case FREEZE_PRIMARY, STALL_REPLICA -> millis(100, 1000);
            case CRASH_FAILOVER, FORCED_FAILOVER -> millis(600, 1200);
            // A few outlast the command timeout.
            default -> random.nextInt(8) == 0 ? millis(2000, 3000) : millis(50, 1500);
        };
    }

    private Duration millis(int from, int to) {
        return Duration.ofMillis(random.nextInt(from, to));
    }
}
