package io.github.redislock.internal.front;

import io.github.redislock.LockHolder;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.store.RedisStore;
import io.github.redislock.internal.store.Servers;
import io.github.redislock.internal.time.Futures;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs an operator's queries in Redis. Names are used as they are in Redis, without the mapper. Every method blocks.
 *
 * <p>A key prefix other than the configured one could name any key of the application. So under such a prefix, a value
 * that this library did not write is neither shown nor revoked.
 */
public final class Inspector {

    private static final long LONGEST_SEARCH = TimeUnit.SECONDS.toNanos(5);
    private static final int MOST_FOUND = 10_000;

    private final Engine engine;

    public Inspector(Engine engine) {
        this.engine = engine;
    }

    public Optional<LockHolder> holder(@Nullable String keyPrefix, String name) {
        LockKey key = new LockKey(orDefault(keyPrefix), Checks.name(name));
        return Operations.holder(engine, key).filter(holder -> mayShow(key, holder));
    }

    public boolean revoke(@Nullable String keyPrefix, String name, String token) {
        LockKey key = new LockKey(orDefault(keyPrefix), Checks.name(name));
        return holder(keyPrefix, name).isPresent() && Operations.revoke(engine, key, token);
    }

    /** The locks of all instances, the oldest first. Those of unknown age come last. */
    public Listing list(@Nullable String keyPrefix, String namePrefix) {
        String prefix = orDefault(keyPrefix);
        LockKey subject = new LockKey(prefix, namePrefix + "*");
        Servers servers =
                servers().orElseThrow(() -> new IllegalArgumentException("The test double cannot be searched"));
        long end = engine.clock.now() + LONGEST_SEARCH;
        Deque<Servers.Search> searches =
                new ArrayDeque<>(engine.call(subject, () -> servers.search(prefix, namePrefix)));
        Map<LockKey, Entry> found = new HashMap<>();
        int seen = 0;
        while (!searches.isEmpty() && seen < MOST_FOUND && engine.clock.now() < end) {
            Servers.Search search = searches.remove();
            List<LockKey> keys = engine.call(subject, search::next);
            var holders = keys.stream().map(engine.store::holder).toList();
            engine.call(subject, () -> Futures.all(holders).thenApply(done -> true));
            for (int i = 0; i < keys.size(); i++) {
                LockKey key = keys.get(i);
                holders.get(i)
                        .join()
                        .filter(holder -> mayShow(key, holder))
                        .ifPresent(holder -> found.put(key, new Entry(key.name(), holder)));
            }
            seen += keys.size();
            if (!search.isOver()) {
                searches.add(search);
            }
        }
        Comparator<Entry> oldestFirst =
                Comparator.comparing(entry -> entry.holder().acquiredAt().orElse(Instant.MAX));
        return new Listing(found.values().stream().sorted(oldestFirst).toList(), searches.isEmpty());
    }

    /** Why locks cannot work now, if they cannot. */
    public Optional<String> problem() {
        String prefix = engine.settings.keyPrefix();
        try {
            servers()
                    .ifPresent(servers -> engine.call(
                            new LockKey(prefix, ""), () -> servers.test(prefix).thenApply(done -> true)));
            return Optional.empty();
        } catch (LockUnavailableException e) {
            return Optional.of(e.getCause() == null ? "Redis does not answer in time" : Errors.describe(e.getCause()));
        }
    }

    private Optional<Servers> servers() {
        return engine.store instanceof RedisStore redis ? Optional.of(redis.servers()) : Optional.empty();
    }

    private String orDefault(@Nullable String keyPrefix) {
        return keyPrefix == null ? engine.settings.keyPrefix() : Checks.keyPart("keyPrefix", keyPrefix);
    }

    private boolean mayShow(LockKey key, LockHolder holder) {
        return holder.kind() != LockHolder.Kind.FOREIGN || key.prefix().equals(engine.settings.keyPrefix());
    }

    /** {@code complete} is false if the search was cut short by its bound of time or size. */
    public record Listing(List<Entry> locks, boolean complete) {}

    public record Entry(String name, LockHolder holder) {}
}
