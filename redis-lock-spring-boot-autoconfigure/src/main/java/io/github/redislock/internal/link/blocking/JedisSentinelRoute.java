package io.github.redislock.internal.link.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/**
 * Asks the sentinels for the primary at each heartbeat. Jedis only listens for their announcements, so it misses a
 * failover while it reconnects, and all failovers once those sockets are half-open.
 */
final class JedisSentinelRoute extends Route {
    private final RedisSentinelConfiguration group;
    private final Function<RedisStandaloneConfiguration, Route> connect;
    private final List<Sentinel> sentinels;
    private final Map<Address, Route> servers = new ConcurrentHashMap<>();
    private volatile Address primary;
    private volatile long lastAnswer = System.nanoTime();

    /** Blocks until a sentinel has answered. */
    JedisSentinelRoute(
            RedisConnectionFactory factory,
            RedisSentinelConfiguration group,
            Function<RedisStandaloneConfiguration, Route> connect) {
        super(factory);
        this.group = group;
        this.connect = connect;
        this.sentinels = group.getSentinels().stream().map(Sentinel::new).toList();
        this.primary = firstAnswer();
    }

    private Address firstAnswer() {
        Exception last = null;
        for (Sentinel sentinel : sentinels) {
            try {
                return sentinel.ask().primary();
            } catch (Exception e) {
                last = e;
            }
        }
        close();
        throw new RedisConnectionFailureException("No sentinel names the primary", requireNonNull(last));
    }

    @Override
    Object primaryOf(byte[] key) {
        return primary;
    }

    @Override
    Set<?> primaries() {
        return Set.of(primary);
    }

    @Override
    void poll(Workers workers) {
        // Each on a worker of its own, so that a silent one delays no news.
        sentinels.stream().filter(s -> !s.busy.getAndSet(true)).forEach(s -> workers.run(() -> hear(s)));
    }

    @Override
    boolean confirmedSince(long time) {
        return lastAnswer - time >= 0;
    }

    private void hear(Sentinel sentinel) {
        try {
            sentinel.latest = sentinel.ask();
        } catch (Exception outOfReach) {
            sentinel.latest = null;
        }
        boolean answered = sentinel.latest != null;
        sentinel.busy.set(false);
        followNewestAnswer();
        if (answered) {
            lastAnswer = System.nanoTime();
        }
    }

    private synchronized void followNewestAnswer() {
        sentinels.stream()
                .map(sentinel -> sentinel.latest)
                .filter(Objects::nonNull)
                .max(comparingLong(Answer::epoch))
                .ifPresent(newest -> primary = newest.primary());
        servers.forEach((address, server) -> {
            if (!address.equals(primary) && servers.remove(address, server)) {
                server.close();
            }
        });
    }

    @Override
    Line open(Object address, boolean mayWait) throws Exception {
        return server((Address) address).open(ONLY, mayWait);
    }

    @Override
    void listen(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) throws Exception {
        server(primary).listen(channel, onMessage, onSubscribed);
    }

    @Override
    void close() {
        sentinels.forEach(sentinel -> sentinel.route.close());
        servers.values().forEach(Route::close);
    }

    private Route server(Address address) {
        return servers.computeIfAbsent(address, absent -> {
            RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(address.host(), address.port());
            server.setDatabase(group.getDatabase());
            server.setUsername(group.getUsername());
            server.setPassword(group.getPassword());
            return connect.apply(server);
        });
    }

    private record Address(String host, int port) {}

    /** The epoch rises with each failover. */
    private record Answer(long epoch, Address primary) {}

    private final class Sentinel {
        final Route route;
        final AtomicBoolean busy = new AtomicBoolean();
        volatile @Nullable Answer latest;

        Sentinel(RedisNode node) {
            RedisStandaloneConfiguration server =
                    new RedisStandaloneConfiguration(requireNonNull(node.getHost()), requireNonNull(node.getPort()));
            server.setUsername(group.getSentinelUsername());
            server.setPassword(group.getSentinelPassword());
            route = connect.apply(server);
        }

        Answer ask() throws Exception {
            String name = requireNonNull(requireNonNull(group.getMaster()).getName());
            // The first reply has an address too, but that one changes only when the failover has ended.
            List<@Nullable Object> replies = route.open(ONLY, false)
                    .send(most -> List.of(
                            Command.of("SENTINEL", "MASTER", name),
                            Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)));
            List<String> fields = words(replies.get(0));
            List<String> address = words(replies.get(1));
            return new Answer(
                    Long.parseLong(fields.get(fields.indexOf("config-epoch") + 1)),
                    new Address(address.get(0), Integer.parseInt(address.get(1))));
        }

        private static List<String> words(@Nullable Object reply) throws Exception {
            if (reply instanceof Exception error) {
                throw error;
            }
            return ((List<?>) requireNonNull(reply))
                    .stream()
                            // In RESP3 the fields come in pairs.
                            .flatMap(item -> item instanceof Map.Entry<?, ?> pair
                                    ? Stream.of(pair.getKey(), pair.getValue())
                                    : Stream.of(item))
                            .map(item -> item instanceof byte[] text ? new String(text, UTF_8) : item.toString())
                            .toList();
        }
    }
}
