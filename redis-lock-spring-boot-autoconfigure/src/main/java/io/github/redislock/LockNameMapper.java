package io.github.redislock;

/**
 * Changes every lock name before it is used, for example to put the current tenant in front of it. Declare the mapper
 * as a bean.
 *
 * <p>It is called on the caller's thread each time a lock is taken. Leases, exceptions and the endpoint show the mapped
 * name. To use a lock without the mapper, call {@link RedisLock#unmapped()}.
 */
@FunctionalInterface
public interface LockNameMapper {

    /** Returns the name to use. If this throws or returns a blank name, the call fails and no lock is taken. */
    String map(String name);
}
