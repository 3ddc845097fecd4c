package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import io.lettuce.core.protocol.CommandType;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;

/**
 * The slots of a Cluster. Lettuce's own Cluster connection will not do: {@code WAIT} has to follow a script on the same
 * socket, through redirects too.
 */
final class Cluster implements Topology {
    private static final int CHECKS_BETWEEN_REFRESHES = 20;

    private final Client client;
    private final List<Address> seeds;
    private final Map<Address, Node> nodes = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<@Nullable Node> slots = new AtomicReferenceArray<>(SlotHash.SLOT_COUNT);
    private final AtomicInteger asked = new AtomicInteger();
    private volatile List<Address> members;
    private volatile boolean stale;
    private @Nullable CompletableFuture<Boolean> refreshed;
    private int checks;

    Cluster(Client client) {
        this.client = client;
        this.seeds = ((RedisClusterConfiguration) client.servers)
                .getClusterNodes().stream().map(Address::of).toList();
        this.members = seeds;
    }

    @Override
    public @Nullable Node known(byte[] key) {
        return slots.get(SlotHash.getSlot(key));
    }

    @Override
    public CompletableFuture<Node> find(byte[] key) {
        CompletableFuture<Boolean> next;
        boolean first;
        synchronized (this) {
            first = refreshed == null;
            if (refreshed == null) {
                refreshed = new CompletableFuture<>();
            }
            next = refreshed;
        }
        if (first) {
            Futures.when(refresh(members.size()), (done, failure) -> finishFind(failure));
        }
        return next.thenApply(done -> {
            Node node = known(key);
            if (node == null) {
                throw new RedisException("CLUSTERDOWN No node serves slot " + SlotHash.getSlot(key));
            }
            return node;
        });
    }

    @Override
    public Collection<Node> primaries() {
        return nodes.values();
    }

    /** The node that a command was sent on to; {@code moved} if the key's slot is there for good. */
    Node redirect(byte[] key, Address address, boolean moved) {
        Node node = node(address);
        if (moved) {
            slots.set(SlotHash.getSlot(key), node);
            stale = true;
        }
        return node;
    }

    /** Each look asks the next member and waits for no earlier one, so a frozen member delays nothing. */
    @Override
    public void check() {
        boolean awaited;
        synchronized (this) {
            awaited = refreshed != null;
        }
        if (awaited
                || stale
                || nodes.values().stream().anyMatch(node -> node.isSuspect() || node.awaitsConfirmation())
                || ++checks % CHECKS_BETWEEN_REFRESHES == 0) {
            stale = false;
            Futures.when(refresh(1), (done, failure) -> {});
        }
    }

    private CompletableFuture<Void> refresh(int tries) {
        List<Address> candidates = members;
        Address member = candidates.get(Math.floorMod(asked.getAndIncrement(), candidates.size()));
        Function<Session, CompletableFuture<List<Object>>> ask =
                session -> session.send(CommandType.CLUSTER, Session.args().add("NODES"));
        Node connected = nodes.get(member);
        return (connected != null ? connected.use(ask) : Wire.once(client, member, ask))
                .thenAcceptAsync(reply -> learn(member, Session.text(reply.get(0))), client.chores)
                .exceptionallyCompose(
                        failure -> tries > 1 ? refresh(tries - 1) : CompletableFuture.failedFuture(failure));
    }

    private void learn(Address source, String description) {
        Set<Address> all = new LinkedHashSet<>(seeds);
        Set<Address> primaries = new HashSet<>();
        for (RedisClusterNode member : ClusterPartitionParser.parse(description)) {
            RedisURI uri = member.getUri();
            // A node that has met no other does not know its own address.
            Address address = uri != null
                    ? new Address(uri.getHost(), uri.getPort())
                    : member.is(NodeFlag.MYSELF) ? source : null;
            if (address != null && !member.is(NodeFlag.NOADDR)) {
                all.add(address);
                if (member.is(NodeFlag.UPSTREAM) && !member.getSlots().isEmpty()) {
                    Node node = node(address);
                    member.getSlots().forEach(slot -> slots.set(slot, node));
                    primaries.add(address);
                }
            }
        }
        members = List.copyOf(all);
        // A primary that has been cut off does not know that it was replaced, so its own word counts only if it is
        // alone.
        primaries.stream()
                .filter(primary -> !primary.equals(source) || primaries.size() == 1)
                .forEach(primary -> node(primary).confirmed());

        for (int slot = 0; slot < slots.length(); slot++) {
            Node node = slots.get(slot);
            if (node != null && !primaries.contains(node.address)) {
                slots.set(slot, null);
            }
        }
        for (Node node : List.copyOf(nodes.values())) {
            if (!primaries.contains(node.address) && nodes.remove(node.address, node)) {
                node.close();
            }
        }
        finishFind(null);
    }

    private void finishFind(@Nullable Throwable failure) {
        CompletableFuture<Boolean> due;
        synchronized (this) {
            due = refreshed;
            refreshed = null;
        }
        if (due != null) {
            Futures.complete(due, true, failure);
        }
    }

    private Node node(Address address) {
        return nodes.computeIfAbsent(address, absent -> new Node(client, address, true));
    }
}
