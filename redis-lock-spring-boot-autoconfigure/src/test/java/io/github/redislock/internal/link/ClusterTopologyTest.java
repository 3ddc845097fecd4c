package io.github.redislock.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Feeds the topology the views of three nodes, as {@code CLUSTER NODES} gives them. */
class ClusterTopologyTest implements Topology.Owner {

    private static final byte[] KEY = {};
    private static final String BEFORE = """
            a host:1@11 master - 0 0 1 connected 0-8191
            b host:2@12 master - 0 0 2 connected 8192-16383
            c host:3@13 slave a 0 0 1 connected
            """;
    private static final String AFTER = """
            a host:1@11 master,fail - 0 0 1 disconnected
            b host:2@12,name master - 0 0 2 connected 8192-16383 [5->-c]
            c host:3@13 master - 0 0 3 connected 0-8191
            """;

    private final Map<Integer, String> views = new HashMap<>(Map.of(1, BEFORE, 2, BEFORE, 3, BEFORE));
    private final Topology topology = new ClusterTopology(
            new Layout.Cluster(List.of(node(1)), key -> 0),
            new Survey(new LinkContext(null, new LinkThreads(), RedisLockSettings.defaults(), null), this),
            this);

    @Test
    void aNodeThatWasCutOffDoesNotTurnAFailoverBack() {
        askEveryNode();
        assertThat(topology.primaryOf(KEY)).isEqualTo(node(1));

        views.put(2, AFTER);
        askEveryNode();

        for (int check = 0; check < 6; check++) {
            topology.check(true);
            assertThat(topology.primaryOf(KEY)).isEqualTo(node(3));
        }
        assertThat(topology.primaries()).containsExactlyInAnyOrder(node(2), node(3));
    }

    @Test
    void aFormerMemberIsIgnoredThoughItKeepsItsIdAndHasAHigherEpoch() {
        askEveryNode();

        views.put(3, "c host:3@13 myself,master - 0 0 99 connected 0-16383\n");

        for (int check = 0; check < 6; check++) {
            topology.check(true);
            assertThat(topology.primaryOf(KEY)).isEqualTo(node(1));
        }
    }

    @Override
    public CompletableFuture<List<Command>> ask(Address server, Command... commands) {
        commands[0].complete(views.get(server.port()), null);
        return CompletableFuture.completedFuture(List.of(commands));
    }

    @Override
    public void primariesFound() {}

    @Override
    public void lookUpFailed(Throwable cause) {}

    private void askEveryNode() {
        IntStream.range(0, 4).forEach(check -> topology.check(true));
    }

    private static Address node(int port) {
        return new Address("host", port);
    }
}
