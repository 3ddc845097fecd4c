package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One channel, kept subscribed on a working primary. In a Cluster any will do, as each passes on every message. */
final class Subscription {
    private static final int CHECKS_BETWEEN_PINGS = 4;
    private static final int CHECKS_AFTER_REFUSAL = 240;

    private final Client client;
    private final Topology topology;
    private final byte[] channel;
    private final Consumer<byte[]> onMessage;
    private final Runnable onSubscribed;
    private @Nullable Node node;
    private @Nullable Wire wire;
    private volatile boolean busy;
    private volatile int quietChecks;

    Subscription(Client client, Topology topology, byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        this.client = client;
        this.topology = topology;
        this.channel = channel;
        this.onMessage = onMessage;
        this.onSubscribed = onSubscribed;
    }

    /** Called four times a second, on one thread. */
    void check() {
        Collection<Node> primaries = topology.primaries();
        if (node == null || node.isSuspect() || !primaries.contains(node)) {
            primaries.stream()
                    .filter(each -> !each.isSuspect())
                    .findAny()
                    .filter(each -> !each.equals(node))
                    .ifPresent(this::moveTo);
        }
        int quiet = quietChecks;
        if (wire == null || busy) {
            return;
        }
        if (quiet > 0 && (quiet > CHECKS_BETWEEN_PINGS || wire.ready() != null)) {
            quietChecks = quiet - 1;
            return;
        }
        busy = true;
        Futures.when(
                wire.use(session -> session.expect(session.connection.async().ping())), (pong, failure) -> {
                    quietChecks =
                            failure != null && Errors.isRefusal(failure) ? CHECKS_AFTER_REFUSAL : CHECKS_BETWEEN_PINGS;
                    busy = false;
                });
    }

    private void moveTo(Node primary) {
        if (wire != null) {
            wire.close();
        }
        node = primary;
        wire = new Wire(client, primary.address, client.commandTimeout, client::connectPubSub, this::subscribe);
        quietChecks = 0;
    }

    private CompletableFuture<?> subscribe(Session session) {
        StatefulRedisPubSubConnection<byte[], byte[]> connection =
                (StatefulRedisPubSubConnection<byte[], byte[]>) session.connection;
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] from, byte[] message) {
                onMessage.accept(message);
            }
        });
        return session.expect(connection.async().subscribe(channel)).whenComplete((done, failure) -> {
            if (failure == null) {
                onSubscribed.run();
            } else if (Errors.isRefusal(failure)) {
                client.warnings.channelRefused();
            }
        });
    }
}
