package io.github.redislock.internal.link.lettuce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisException;
import io.lettuce.core.protocol.CommandType;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;

/** All keys on one primary: at a fixed address, named by Sentinel, or found by asking servers for their role. */
final class SinglePrimary implements Topology {
    private final Client client;
    private final Supplier<CompletableFuture<Address>> locator;
    private final boolean sentinel;
    private final AtomicInteger sentinelInUse = new AtomicInteger();
    private volatile @Nullable Node primary;
    private CompletableFuture<Node> locating = CompletableFuture.failedFuture(new CancellationException());
    private int checks;

    SinglePrimary(Client client) {
        this.client = client;
        this.sentinel = client.servers instanceof RedisSentinelConfiguration;
        if (client.servers instanceof RedisSentinelConfiguration group) {
            List<Wire> sentinels = group.getSentinels().stream()
                    .map(node -> new Wire(
                            client, Address.of(node), client.commandTimeout, client::connectSentinel, Wire::noGreeting))
                    .toList();
            String name = Objects.requireNonNull(
                    Objects.requireNonNull(group.getMaster()).getName());
            locator = () -> askSentinels(sentinels, name, sentinels.size());
        } else if (client.servers instanceof RedisStaticMasterReplicaConfiguration group) {
            List<Address> servers = group.getNodes().stream()
                    .map(node -> new Address(node.getHostName(), node.getPort()))
                    .toList();
            locator = () -> firstPrimary(servers);
        } else if (client.servers instanceof RedisSocketConfiguration socket) {
            locator = () -> CompletableFuture.completedFuture(new Address(socket.getSocket(), 0));
        } else {
            RedisStandaloneConfiguration server = (RedisStandaloneConfiguration) client.servers;
            Address address = new Address(server.getHostName(), server.getPort());
            locator = () -> client.discoversPrimary() ? primaryOf(address) : CompletableFuture.completedFuture(address);
        }
    }

    @Override
    public @Nullable Node known(byte[] key) {
        return primary;
    }

    @Override
    public CompletableFuture<Node> find(byte[] key) {
        return locate();
    }

    @Override
    public Collection<Node> primaries() {
        Node node = primary;
        return node == null ? List.of() : List.of(node);
    }

    @Override
    public void check() {
        Node node = primary;
        boolean suspect = node != null && node.isSuspect();
        if (suspect) {
            // The Sentinel in use may be cut off from the others, and never learn of the failover.
            sentinelInUse.incrementAndGet();
        }
        // A demoted primary keeps its connections and takes writes for seconds, so Sentinel is asked all the time.
        if (suspect || (sentinel && checks++ % 2 == 0)) {
            Futures.when(locate(), (found, failure) -> {});
        }
    }

    private synchronized CompletableFuture<Node> locate() {
        if (locating.isDone()) {
            locating = locator.get().thenApply(this::use);
        }
        return locating;
    }

    private Node use(Address address) {
        Node old = primary;
        if (old != null && old.address.equals(address)) {
            old.confirmed();
            return old;
        }
        Node node = new Node(client, address, sentinel);
        primary = node;
        if (old != null) {
            old.close();
        }
        return node;
    }

    private CompletableFuture<Address> askSentinels(List<Wire> sentinels, String name, int tries) {
        return sentinels
                .get(Math.floorMod(sentinelInUse.get(), sentinels.size()))
                .use(session -> session.send(
                        Session.SENTINEL,
                        Session.args().add("get-master-addr-by-name").add(name.getBytes(UTF_8))))
                .thenApply(reply -> {
                    if (reply.size() < 2) {
                        throw new RedisException("Sentinel knows no master named " + Text.quote(name));
                    }
                    return new Address(Session.text(reply.get(0)), Integer.parseInt(Session.text(reply.get(1))));
                })
                .exceptionallyCompose(failure -> {
                    sentinelInUse.incrementAndGet();
                    return tries > 1
                            ? askSentinels(sentinels, name, tries - 1)
                            : CompletableFuture.failedFuture(failure);
                });
    }

    /** In the configured order, so that instances agree even if two servers call themselves primary. */
    private CompletableFuture<Address> firstPrimary(List<Address> servers) {
        return role(servers.get(0))
                .thenApply(role -> {
                    if (!Session.text(role.get(0)).equals("master")) {
                        throw new RedisException("None of the configured servers is a primary that answers");
                    }
                    return servers.get(0);
                })
                .exceptionallyCompose(failure -> servers.size() > 1
                        ? firstPrimary(servers.subList(1, servers.size()))
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Address> primaryOf(Address server) {
        return role(server)
                .thenApply(role -> Session.text(role.get(0)).equals("slave")
                        ? new Address(Session.text(role.get(1)), ((Long) role.get(2)).intValue())
                        : server)
                .exceptionallyCompose(failure -> Errors.isRefusal(failure)
                        ? CompletableFuture.completedFuture(server)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<List<Object>> role(Address server) {
        return Wire.once(client, server, session -> session.send(CommandType.ROLE, Session.args()));
    }
}
