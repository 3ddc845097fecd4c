package io.github.redislock.benchmarks;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;

/** This library, through its template, with default settings. */
record TemplateClient(RedisLockOperations locks) implements Client {

    TemplateClient(Address address) {
        this(new RedisLockTemplate(address.lettuce()));
    }

    static Client javaLock(Address address) {
        TemplateClient template = new TemplateClient(address);
        return (request, work) -> Client.hold(template.lock(request).asJavaLock(), work);
    }

    @Override
    public void hold(Request request, Runnable work) {
        lock(request).run(lease -> {
            if (request.mode() == Mode.FENCED) {
                lease.fencingToken();
            }
            work.run();
        });
    }

    @Override
    public boolean tryAcquire(String name) {
        return locks.tryAcquire(name).isPresent();
    }

    RedisLock lock(Request request) {
        return switch (request.mode()) {
            case EXCLUSIVE, WRITE -> locks.lock(request.name());
            case FENCED -> locks.lock(request.name()).fenced();
            case READ -> locks.readLock(request.name());
            case SEMAPHORE -> locks.semaphore(request.name(), Mode.PERMITS);
            case MULTI -> locks.lockAll(request.names());
        };
    }
}
