package io.github.redislock.benchmarks;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import java.lang.management.ManagementFactory;
import java.time.Duration;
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

    static Lease[] acquire(RedisLockOperations locks, int count, Duration ttl) throws Exception {
        Lease[] leases = new Lease[count];
        forEach(count, i -> leases[i] = locks.lock("held:" + i).ttl(ttl).acquire());
        return leases;
    }

    /** Whether a single try gets the name. */
    static boolean takes(RedisLockOperations locks, String name) {
        try {
            return locks.lock(name).tryRun(lease -> {});
        } catch (LockUnavailableException e) {
            return false;
        }
    }

    /** A template of its own that reaches the round's Redis through a proxy on this port. */
    static RedisLockTemplate through(int port) {
        return new RedisLockTemplate(new Address(Topology.PRIVATE, port, 0).lettuce());
    }

    /** Closes the leases, and returns how many had been lost. Redis confirms each release, so it has its say too. */
    static double closeAndCountLost(Lease... leases) throws Exception {
        AtomicInteger lost = new AtomicInteger();
        forEach(leases.length, i -> {
            try {
                leases[i].close();
            } catch (LockLostException e) {
                lost.incrementAndGet();
            }
        });
        return lost.get();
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
