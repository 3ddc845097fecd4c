package io.github.redislock.faultrun.fault;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Injected;
import io.github.redislock.faultrun.history.Event.LeftOver;
import io.github.redislock.faultrun.history.Event.Stored;
import io.github.redislock.faultrun.history.Leftovers;
import io.github.redislock.faultrun.history.Recorder;
import io.github.redislock.faultrun.worker.Names;
import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.faultrun.worker.Worker;
import io.github.redislock.fixtures.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The servers, the store, the workers and the links between them: everything that a fault can strike. */
public final class Stage implements AutoCloseable {
    private final Recorder recorder;
    private final Build build;
    private final SplittableRandom seeds;
    private final Servers servers;
    private final RedisServer store = RedisServer.start();
    private final List<Links> links = new ArrayList<>();
    private final List<WorkerProcess> workers = new ArrayList<>();
    private int lives;

    public Stage(Topology topology, long seed, Build build, Recorder recorder) {
        this.recorder = recorder;
        this.build = build;
        this.seeds = new SplittableRandom(seed);
        this.servers = Servers.start(topology);
        for (int i = 0; i < Schedule.WORKERS; i++) {
            links.add(new Links(servers));
            workers.add(startWorker(i));
        }
    }

    private WorkerProcess startWorker(int index) {
        List<String> args = Stream.of(
                        seeds.nextLong(),
                        store.port(),
                        build.replicaAck(),
                        links.get(index).route().format(),
                        build.client())
                .map(String::valueOf)
                .toList();
        return new WorkerProcess("w" + index + "." + lives++, recorder, build.classPath(), args);
    }

    public void awaitWorkers() {
        Waits.until("the workers are ready", () -> workers.stream().allMatch(WorkerProcess::isReady));
    }

    /** Were a client to get round its proxies, the faults of links would test nothing. */
    public void awaitTrafficOnLinks() {
        Waits.until(
                "every worker reaches every primary through its proxy",
                () -> servers.primaries().stream()
                        .allMatch(primary -> links.stream().allMatch(link -> link.carryConnectionsTo(primary))));
    }

    public void restartKilledWorkers() {
        for (int i = 0; i < workers.size(); i++) {
            if (!workers.get(i).isAlive()) {
                workers.set(i, startWorker(i));
            }
        }
    }

    /** The names that someone should be taking now. */
    public List<String> namesInUse() {
        Stream<String> own = workers.stream()
                .filter(worker -> worker.isReady() && worker.isAlive())
                .flatMap(worker -> Names.own(worker.name()).stream());
        return Stream.concat(Names.shared().stream(), own).toList();
    }

    /** Returns when the fault is over. */
    public void inject(Fault fault) {
        WorkerProcess worker = workers.get(fault.worker());
        Kind kind = fault.kind();
        boolean local = kind.target == Kind.Target.WORKER || kind.target == Kind.Target.LINK;
        recorder.add(
                new Injected(System.nanoTime(), local ? worker.name() : Event.RUN, kind.name(), kind.isHarmless()));
        List<String> names = Names.shared();
        String key = RedisLockSettings.defaults().keyPrefix()
                + names.get(new SplittableRandom(fault.seed()).nextInt(names.size()));
        switch (kind) {
            case KILL_WORKER -> worker.close();
            case STOP_WORKER -> worker.stopFor(fault.length());
            case FLUSH_SCRIPTS -> {
                servers.primaries().forEach(primary -> primary.command("SCRIPT", "FLUSH"));
                Waits.sleep(fault.length());
            }
            case FREEZE_PRIMARY -> {
                RedisServer primary = servers.primaryOf(key);
                primary.freeze();
                Waits.sleep(fault.length());
                primary.thaw();
            }
            case RESHARD -> ((Cluster) servers).reshard(fault, key);
            case REMOVED_NODE -> ((Cluster) servers).removeNode(fault, key);
            case SENTINEL_MISSES_FAILOVER -> ((Sentinel) servers).missFailover(fault);
            default -> {
                if (local) {
                    links.get(fault.worker()).inject(fault);
                } else {
                    ((Replicated) servers).inject(fault, servers.primaryOf(key));
                }
            }
        }
    }

    /** Ends the work in good order, and records what remains of it. */
    public void windDown() {
        order(Worker.DRAIN);
        Leftovers.after(Worker.LONGEST_TTL.multipliedBy(2), this::keys)
                .ifPresent(keys -> recorder.add(new LeftOver(System.nanoTime(), "Redis", "keys " + keys)));
        order(Worker.CLOSE);
        for (String name : Names.shared()) {
            Object value = Objects.requireNonNullElse(store.command("HGET", name, "value"), 0);
            recorder.add(new Stored(System.nanoTime(), name, Long.parseLong(value.toString())));
        }
    }

    private void order(String step) {
        workers.forEach(worker -> worker.order(step));
        Waits.until("the workers " + step, () -> workers.stream().allMatch(worker -> worker.hasDone(step)));
    }

    private List<?> keys() {
        return servers.primaries().stream()
                .flatMap(primary -> ((List<?>) Objects.requireNonNull(primary.command("KEYS", "*"))).stream())
                .toList();
    }

    @Override
    public void close() {
        workers.forEach(WorkerProcess::close);
        links.forEach(Links::close);
        servers.close();
        store.close();
    }
}
