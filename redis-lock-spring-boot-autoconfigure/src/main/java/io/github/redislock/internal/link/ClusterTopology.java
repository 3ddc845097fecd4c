package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Layout;
import io.github.redislock.internal.time.Futures;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;

/**
 * The slots of a Cluster. The seeds are only used to find it. After that its members are asked, one at a time.
 *
 * <p>A view is ignored unless it shows the same Cluster, because a removed node may be empty or belong to another
 * Cluster. A slot goes to the primary with the highest epoch, as in Redis. So a node that was cut off cannot bring back
 * an old owner.
 */
final class ClusterTopology implements Topology {

    private static final int SLOTS = 16_384;
    private static final int CHECKS_BETWEEN_VIEWS = 20;
    /** A Cluster may be replaced as a whole. The seeds are asked again when no member has answered for this long. */
    private static final long FRESH_START = TimeUnit.SECONDS.toNanos(10);

    private final Layout.Cluster cluster;
    private final Survey survey;
    private final Owner owner;
    private final AtomicReferenceArray<@Nullable Address> owners = new AtomicReferenceArray<>(SLOTS);
    private final Map<Address, Long> confirmedAt = new ConcurrentHashMap<>();
    private volatile Set<Address> primaries = Set.of();

    // This object's monitor guards these, and all changes to the others.
    private final long[] epochs = new long[SLOTS];
    private @Nullable ClusterView latest;
    private long latestAt;
    private int checksUntilView;
    private int turn;

    ClusterTopology(Layout.Cluster cluster, Survey survey, Owner owner) {
        this.cluster = cluster;
        this.survey = survey;
        this.owner = owner;
    }

    @Override
    public @Nullable Address primaryOf(byte[] key) {
        return owners.get(cluster.slotOf().applyAsInt(key));
    }

    @Override
    public Set<Address> primaries() {
        return primaries;
    }

    @Override
    public boolean confirmedSince(Address primary, long time) {
        Long confirmed = confirmedAt.get(primary);
        return confirmed != null && confirmed - time >= 0;
    }

    /** A node has said that the key's slot has moved to this address for good. */
    synchronized void moved(byte[] key, Address to) {
        int slot = cluster.slotOf().applyAsInt(key);
        owners.set(slot, to);
        epochs[slot] = 0;
        checksUntilView = 0;
        if (!primaries.contains(to)) {
            listPrimaries();
        }
    }

    /** Members are asked in turn, without waiting for an earlier answer, so a frozen member delays nothing. */
    @Override
    public void check(boolean pressing) {
        long now = System.nanoTime();
        Address member = null;
        boolean lost;
        synchronized (this) {
            lost = latest == null || now - latestAt >= FRESH_START;
            if (latest != null && (--checksUntilView <= 0 || pressing)) {
                // Only a view that counts resets the pause, so a member that fails is followed by the next.
                List<ClusterView.Member> candidates = pressing || lost ? latest.members() : latest.primaries();
                member =
                        candidates.get(Math.floorMod(turn++, candidates.size())).address();
            }
        }
        if (member != null) {
            Futures.when(ask(member), (view, failure) -> {
                if (view != null && learn(view, now)) {
                    owner.primariesFound();
                }
            });
        }
        if (lost) {
            int seeds = cluster.seeds().size();
            survey.run(
                    cluster.seeds(),
                    this::ask,
                    views -> 2 * widest(views).size() > seeds,
                    views -> startFrom(widest(views), now));
        }
    }

    private CompletableFuture<ClusterView> ask(Address node) {
        Command nodes = Command.of("CLUSTER", "NODES");
        return owner.ask(node, nodes)
                .thenApply(answered -> ClusterView.parse(node, nodes.words().get(0)));
    }

    /** The views of the Cluster that most of them show. */
    private static List<ClusterView> widest(List<ClusterView> views) {
        return views.stream()
                .map(view -> views.stream()
                        .filter(other -> other.isOfSameCluster(view))
                        .toList())
                .reduce(List.of(), (first, other) -> other.size() > first.size() ? other : first);
    }

    private synchronized void startFrom(List<ClusterView> views, long askedAt) {
        if (views.isEmpty()) {
            throw new RedisConnectionFailureException("CLUSTERDOWN None of " + cluster.seeds() + " knows any slot");
        }
        ClusterView first = views.get(0);
        boolean replaced = latest != null
                && !first.isOfSameCluster(latest)
                && System.nanoTime() - latestAt >= FRESH_START
                && 2 * views.size() > cluster.seeds().size();
        if (latest == null || replaced) {
            Arrays.fill(epochs, 0);
            IntStream.range(0, SLOTS).forEach(slot -> owners.set(slot, null));
            latest = first;
        }
        views.forEach(view -> learn(view, askedAt));
    }

    /** Returns whether the view counts. */
    private synchronized boolean learn(ClusterView view, long askedAt) {
        if (latest == null || !view.isOfSameCluster(latest)) {
            return false;
        }
        boolean current = true;
        for (ClusterView.Member primary : view.primaries()) {
            boolean upheld = claimSlots(primary);
            // A primary that has been cut off does not know that it was replaced. Its view of itself counts only if it
            // is the only primary.
            if (upheld && (!primary.isSource() || view.primaries().size() == 1)) {
                confirmedAt.put(primary.address(), askedAt);
            }
            current &= upheld;
        }
        latest = current ? view : latest;
        latestAt = System.nanoTime();
        checksUntilView = CHECKS_BETWEEN_VIEWS;
        listPrimaries();
        return true;
    }

    /** Returns false if an owner with a higher epoch is known for any of the member's slots. */
    private boolean claimSlots(ClusterView.Member primary) {
        boolean upheld = true;
        for (ClusterView.Range range : primary.slots()) {
            for (int slot = range.first(); slot <= range.last(); slot++) {
                if (primary.epoch() >= epochs[slot]) {
                    owners.set(slot, primary.address());
                    epochs[slot] = primary.epoch();
                } else {
                    upheld &= primary.address().equals(owners.get(slot));
                }
            }
        }
        return upheld;
    }

    private void listPrimaries() {
        primaries = IntStream.range(0, SLOTS)
                .mapToObj(owners::get)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        confirmedAt.keySet().retainAll(primaries);
    }
}
