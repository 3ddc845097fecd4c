package io.github.redislock.benchmarks;

import io.github.redislock.fixtures.SentinelGroup;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson, with its watchdog on wherever it has one. */
final class RedissonLocks implements Client {

    enum Variant {
        PLAIN,
        FAIR,
        /** The multi-lock that keeps a group of names in one hash, and so in one Cluster slot. */
        GROUP
    }

    private final RedissonClient redisson;
    private final Variant variant;
    private final Set<String> semaphoresSetUp = ConcurrentHashMap.newKeySet();

    RedissonLocks(Address address, Variant variant) {
        Config config = new Config();
        switch (address.topology()) {
            case CLUSTER -> config.useClusterServers().addNodeAddress(uri(address.port()));
            case SENTINEL ->
                config.useSentinelServers().setMasterName(SentinelGroup.NAME).addSentinelAddress(uri(address.port()));
            // As a single server, Redisson would not wait for the replica.
            case REPLICA ->
                config.useMasterSlaveServers()
                        .setMasterAddress(uri(address.port()))
                        .addSlaveAddress(uri(address.replicaPort()));
            default -> config.useSingleServer().setAddress(uri(address.port()));
        }
        this.redisson = Redisson.create(config);
        this.variant = variant;
    }

    @Override
    public void hold(Request request, Runnable work) throws InterruptedException {
        String name = request.name();
        switch (request.mode()) {
            case EXCLUSIVE ->
                Client.hold(variant == Variant.FAIR ? redisson.getFairLock(name) : redisson.getLock(name), work);
            case READ -> Client.hold(redisson.getReadWriteLock(name).readLock(), work);
            case WRITE -> Client.hold(redisson.getReadWriteLock(name).writeLock(), work);
            case MULTI -> Client.hold(multiLock(request.names()), work);
            case FENCED -> {
                var lock = redisson.getFencedLock(name);
                lock.lockAndGetToken();
                work.run();
                lock.unlock();
            }
            case SEMAPHORE -> {
                RPermitExpirableSemaphore semaphore = semaphore(name);
                String permit = semaphore.acquire(TTL.toSeconds(), TimeUnit.SECONDS);
                work.run();
                semaphore.release(permit);
            }
        }
    }

    @Override
    public boolean tryAcquire(String name) {
        return redisson.getLock(name).tryLock();
    }

    private RLock multiLock(List<String> names) {
        return variant == Variant.GROUP
                ? redisson.getMultiLock("group", List.<Object>copyOf(names))
                : redisson.getMultiLock(names.stream().map(redisson::getLock).toArray(RLock[]::new));
    }

    private RPermitExpirableSemaphore semaphore(String name) {
        RPermitExpirableSemaphore semaphore = redisson.getPermitExpirableSemaphore(name);
        if (!semaphoresSetUp.contains(name)) {
            semaphore.trySetPermits(Mode.PERMITS);
            semaphoresSetUp.add(name);
        }
        return semaphore;
    }

    private static String uri(int port) {
        return "redis://" + Address.HOST + ":" + port;
    }
}
