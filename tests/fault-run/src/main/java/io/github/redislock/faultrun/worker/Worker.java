package io.github.redislock.faultrun.worker;

import io.github.redislock.RedisLockException;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.ReplicaAck;
import io.github.redislock.faultrun.history.Event.Done;
import io.github.redislock.faultrun.history.Event.LeftOver;
import io.github.redislock.faultrun.history.Event.Ready;
import io.github.redislock.faultrun.history.Leftovers;
import io.github.redislock.faultrun.history.StallWatch;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.internal.front.Engine;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Works until a line on standard input tells it to {@link #DRAIN}, and ends when a second tells it to {@link #CLOSE}. */
public final class Worker {
    public static final String DRAIN = "drain";
    public static final String CLOSE = "close";

    /** The one setting that is not the default. It is short, so that a short fault outlasts it. */
    public static final Duration TTL = Duration.ofSeconds(1);

    public static final Duration LONGEST_TTL = Duration.ofSeconds(8);

    static final Duration COMMAND_TIMEOUT = RedisLockSettings.defaults().commandTimeout();

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Journal journal;
    private final RedisLockTemplate locks;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private volatile boolean draining;

    private Worker(Journal journal, RedisLockTemplate locks) {
        this.journal = journal;
        this.locks = locks;
    }

    /** Takes its name, a seed, the store's port, whether replicas acknowledge, the {@link Route} and the {@link Client}. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Journal journal = new Journal(args[0]);
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {
            journal.misbehaved(thread.getName() + " died of " + e);
            e.printStackTrace();
        });
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Route route = Route.parse(args[4]);
        try (StallWatch watch = new StallWatch(journal.worker(), journal::add)) {
            RedisURI storeUri = RedisURI.create(RedisServer.HOST, Integer.parseInt(args[2]));
            FencedStore store =
                    new FencedStore(RedisClient.create(storeUri).connect().sync());
            RedisLockSettings.Builder settings = RedisLockSettings.builder().ttl(TTL);
            if (!Boolean.parseBoolean(args[3])) {
                settings.replicaAck(ReplicaAck.OFF);
            }
            Worker worker = new Worker(
                    journal, new RedisLockTemplate(Client.valueOf(args[5]).connectionFactory(route), settings.build()));
            worker.warmUp();
            worker.start(store, new Random(Long.parseLong(args[1])));
            orders.readLine();
            worker.drain();
            orders.readLine();
            worker.close();
        }
        System.exit(0);
    }

    /** A cold JVM on a busy machine loads classes for seconds, which would pass for missed deadlines and lost leases. */
    private void warmUp() {
        for (String name : Names.own(journal.worker())) {
            while (!takes(name)) {
                LockSupport.parkNanos(Holding.POLL);
            }
        }
    }

    private boolean takes(String name) {
        try {
            return locks.lock(name).tryRun(lease -> lease.fencingToken());
        } catch (RedisLockException e) {
            // A worker may start in the middle of a fault.
            return false;
        }
    }

    private void start(FencedStore store, Random seeds) {
        for (Consumer<Workload> step : Workload.THREADS) {
            Workload workload = new Workload(locks, store, journal, new Random(seeds.nextLong()), background);
            threads.execute(() -> {
                while (!draining) {
                    step.accept(workload);
                    LockSupport.parkNanos(workload.pause().toNanos());
                }
            });
        }
        journal.add(new Ready(System.nanoTime(), journal.worker()));
    }

    /** Ends the work and leaves the template open, so that a leaked renewal would keep its key alive. */
    private void drain() throws InterruptedException {
        draining = true;
        threads.shutdown();
        threads.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        background.shutdownNow();
        background.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        expectNone("leases", () -> Engine.monitorOf(locks).leases(10));
        expectNone("waiters", () -> Engine.monitorOf(locks).waiting(10));
        journal.add(new Done(System.nanoTime(), journal.worker(), DRAIN));
    }

    private void close() {
        locks.close();
        expectNone(
                "threads",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("redis-lock-"))
                        .toList());
        journal.add(new Done(System.nanoTime(), journal.worker(), CLOSE));
    }

    private void expectNone(String what, Supplier<List<?>> remaining) {
        Leftovers.after(PATIENCE, remaining)
                .ifPresent(left -> journal.add(new LeftOver(System.nanoTime(), journal.worker(), what + " " + left)));
    }
}
