package io.github.redislock.internal.link;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.driver.Driver;
import io.github.redislock.internal.time.Clock;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * What the parts of an open link share.
 *
 * @param timeout the command timeout, in nanoseconds
 * @param firstContact when the link first heard from any server; the first call to the supplier sets it
 * @param pools all pools that have a socket to watch or to close
 */
record LinkContext(
        Driver driver,
        LinkThreads threads,
        RedisLockSettings settings,
        Warnings warnings,
        long timeout,
        Supplier<Long> firstContact,
        Set<SocketPool> pools) {

    LinkContext(Driver driver, LinkThreads threads, RedisLockSettings settings, Warnings warnings) {
        this(
                driver,
                threads,
                settings,
                warnings,
                Clock.nanos(settings.commandTimeout()),
                SingletonSupplier.of(System::nanoTime),
                ConcurrentHashMap.newKeySet());
    }
}
