package io.github.redislock.benchmarks;

import io.github.redislock.RedisLockTemplate;
import java.util.EnumSet;
import java.util.Locale;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** What is measured. */
enum Subject {
    OURS,
    OURS_JEDIS,
    ANNOTATION,
    EXECUTE_ASYNC,
    ACQUIRE_ASYNC,
    ANNOTATION_FUTURE,
    ANNOTATION_MONO,
    REACTOR,
    JAVA_LOCK,
    METRICS,
    BARE_PAIR,
    MAPPED,
    WEIGHTED,
    EXTENDED,
    REGISTRY,
    SHEDLOCK_ADAPTER,
    CACHE_HIT,
    CACHE_MISS,
    PLAIN_CACHE_HIT,
    PLAIN_CACHE_MISS,
    SHEDLOCK,
    REDISSON,
    REDISSON_FAIR,
    REDISSON_GROUP,
    SI_SPIN,
    SI_PUBSUB,
    CREDIT,
    CREDIT_GUARDED,
    CREDIT_REDISSON,
    CREDIT_FOR_UPDATE,
    LOOP,
    LOOP_JEDIS;

    Client connect(Address address) {
        return switch (this) {
            case OURS -> new TemplateClient(address);
            case ANNOTATION -> BootClients.annotated(address);
            case EXECUTE_ASYNC -> AsyncClient.execute(address);
            case ACQUIRE_ASYNC -> AsyncClient.acquire(address);
            case ANNOTATION_FUTURE -> BootClients.annotatedFuture(address);
            case ANNOTATION_MONO -> BootClients.annotatedMono(address);
            case REACTOR -> AsyncClient.reactor(address);
            case JAVA_LOCK -> TemplateClient.javaLock(address);
            case METRICS -> BootClients.metered(address);
            case BARE_PAIR -> AddOnClients.barePair(address);
            case MAPPED -> AddOnClients.mapped(address);
            case WEIGHTED -> AddOnClients.weighted(address);
            case EXTENDED -> AddOnClients.extended(address);
            case REGISTRY -> AddOnClients.registry(address);
            case SHEDLOCK_ADAPTER -> AddOnClients.shedLockAdapter(address);
            case SHEDLOCK -> AddOnClients.shedLock(address);
            case CACHE_HIT, PLAIN_CACHE_HIT -> AddOnClients.cache(address, this == CACHE_HIT, true);
            case CACHE_MISS, PLAIN_CACHE_MISS -> AddOnClients.cache(address, this == CACHE_MISS, false);
            case REDISSON -> new RedissonLocks(address, RedissonLocks.Variant.PLAIN);
            case REDISSON_FAIR -> new RedissonLocks(address, RedissonLocks.Variant.FAIR);
            case REDISSON_GROUP -> new RedissonLocks(address, RedissonLocks.Variant.GROUP);
            case SI_SPIN -> new IntegrationClient(address, RedisLockType.SPIN_LOCK);
            case SI_PUBSUB -> new IntegrationClient(address, RedisLockType.PUB_SUB_LOCK);
            case OURS_JEDIS -> new TemplateClient(new RedisLockTemplate(address.jedis()));
            case LOOP_JEDIS -> new LoopClient(new StringRedisTemplate(address.jedis()));
            case CREDIT, CREDIT_GUARDED -> new CreditClient(address, "redis-lock", this == CREDIT_GUARDED);
            case CREDIT_REDISSON -> new CreditClient(address, "redisson", false);
            case CREDIT_FOR_UPDATE -> new CreditClient(address, "for-update", false);
            case LOOP -> new LoopClient(address);
        };
    }

    /**
     * Whose JVM it runs in. The forms of this library are compared with its template to within a tenth, which is as much
     * as two JVMs can differ on the same code, so they share one.
     */
    Subject host() {
        return EnumSet.range(ANNOTATION, PLAIN_CACHE_MISS).contains(this) ? OURS : this;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
