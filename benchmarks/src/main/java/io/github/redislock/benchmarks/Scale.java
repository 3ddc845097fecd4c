package io.github.redislock.benchmarks;

import io.github.redislock.RedisLockOperations;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.springframework.data.redis.connection.RedisServerCommands;

/** A workload that runs once, on this library alone, to see what grows with its size. */
abstract class Scale implements Workload {

    private static final int THREADS = 64;

    @Override
    public Topology topology() {
        return Topology.PRIVATE;
    }

    @Override
    public Workload hurried() {
        return Load.ownKeys(Mode.EXCLUSIVE, topology(), THREADS);
    }

    @Override
    public boolean timed() {
        return false;
    }

    static RedisLockOperations locks(Round round, int instance) {
        return ((TemplateClient) round.instance(instance)).locks();
    }

    static RedisServerCommands server(Round round) {
        return round.address().lettuce().getConnection().serverCommands();
    }

    static double info(RedisServerCommands server, String field) {
        return Double.parseDouble(Objects.requireNonNull(server.info()).getProperty(field));
    }

    static double keys(RedisServerCommands server) {
        return Objects.requireNonNull(server.dbSize()).doubleValue();
    }

    static double liveHeap() {
        System.gc();
        return (double) ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Runs the action once for each number below {@code count}, on many threads, and returns the nanoseconds taken. */
    static double forEach(int count, IntConsumer action) throws Exception {
        AtomicInteger next = new AtomicInteger();
        long start = System.nanoTime();
        Crowd.run(THREADS, Thread::new, () -> {}, thread -> {
            for (int i; (i = next.getAndIncrement()) < count; ) {
                action.accept(i);
            }
        });
        return (double) (System.nanoTime() - start);
    }
}
