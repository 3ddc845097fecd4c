package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route;
import io.github.redislock.fixtures.Proxy;
import io.github.redislock.fixtures.RedisServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** One worker's network: a proxy in front of each server and sentinel. */
final class Links implements AutoCloseable {
    private final Servers servers;
    private final Map<RedisServer, Proxy> proxies = new LinkedHashMap<>();

    Links(Servers servers) {
        this.servers = servers;
        servers.all().forEach(server -> proxies.put(server, Proxy.to(server.port())));
    }

    Route route() {
        return new Route(
                servers.topology(),
                servers.entries().stream().map(RedisServer::port).toList(),
                proxies.entrySet().stream()
                        .collect(Collectors.toMap(
                                entry -> entry.getKey().port(),
                                entry -> entry.getValue().port())));
    }

    boolean carryConnectionsTo(RedisServer server) {
        return Objects.requireNonNull(proxies.get(server)).connections() > 0;
    }

    /** Returns when the fault is over. */
    void inject(Fault fault) {
        SplittableRandom random = new SplittableRandom(fault.seed());
        boolean everyLink = proxies.size() == 1 || random.nextInt(3) > 0;
        List<Proxy> hit = proxies.values().stream()
                .filter(proxy -> everyLink || random.nextBoolean())
                .toList();
        Duration delay = Duration.ofMillis(
                fault.kind() == Kind.SLOW_LINK ? random.nextInt(1100, 1400) : random.nextInt(20, 600));
        for (Proxy proxy : hit) {
            switch (fault.kind()) {
                case CUT -> proxy.cut();
                case REFUSE -> {
                    proxy.refuse(true);
                    proxy.cut();
                }
                case FREEZE -> proxy.freeze();
                case DELAY, DELAY_THEN_FREEZE, SLOW_LINK -> proxy.delay(delay);
                case HOLD_REQUESTS -> proxy.holdRequests();
                case DROP_REPLIES -> proxy.holdReplies();
                case HALF_OPEN -> proxy.blackholeExisting();
                default -> throw new IllegalArgumentException(fault + " is no fault of a link");
            }
        }
        if (fault.kind() == Kind.DELAY_THEN_FREEZE) {
            // The last replies arrive late, and then no renewal gets through.
            Waits.sleep(delay.multipliedBy(2));
            hit.forEach(Proxy::holdRequests);
        }
        Waits.sleep(fault.length());
        for (Proxy proxy : hit) {
            if (fault.kind() == Kind.DROP_REPLIES) {
                proxy.cut();
            }
            proxy.delay(Duration.ZERO);
            proxy.refuse(false);
            proxy.resume();
        }
    }

    @Override
    public void close() {
        proxies.values().forEach(Proxy::close);
    }
}
