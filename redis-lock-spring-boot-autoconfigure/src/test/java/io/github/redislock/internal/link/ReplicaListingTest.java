package io.github.redislock.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReplicaListingTest {
    private static final ServerInfo NEVER_HAD_ONE = new ServerInfo("connected_slaves:0\nrepl_backlog_active:0");
    private static final ServerInfo HAS_BACKLOG = new ServerInfo("connected_slaves:0\nrepl_backlog_active:1");
    private static final ServerInfo LISTS_ONE =
            new ServerInfo("connected_slaves:1\nslave0:ip=host,port=1,state=online\nrepl_backlog_active:1");

    private final ReplicaListing listing = new ReplicaListing();

    @Test
    void aPlainServerIsBelieved() {
        listing.read(NEVER_HAD_ONE);
        listing.counted(0);

        assertThat(listing.replicas()).hasValue(0);
        assertThat(listing.needsProbe()).isFalse();
    }

    @Test
    void anEditedTextIsNot() {
        listing.read(new ServerInfo("connected_slaves:0"));

        assertThat(listing.replicas()).isEmpty();
    }

    @Test
    void aBacklogIsSuspectOnlyUntilTheServerHasListedAReplica() {
        listing.read(HAS_BACKLOG);
        assertThat(listing.needsProbe()).isTrue();

        listing.read(LISTS_ONE);
        listing.read(HAS_BACKLOG);
        assertThat(listing.needsProbe()).isFalse();
    }

    @Test
    void aServerThatHidAReplicaIsProbedUntilItListsOne() {
        listing.read(NEVER_HAD_ONE);
        listing.counted(1);
        listing.counted(0);
        listing.read(NEVER_HAD_ONE);
        assertThat(listing.replicas()).isEmpty();

        listing.read(LISTS_ONE);
        assertThat(listing.replicas()).hasValue(1);
    }
}
