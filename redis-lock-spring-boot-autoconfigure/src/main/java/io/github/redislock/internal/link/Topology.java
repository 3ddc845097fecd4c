package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Layout;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Knows which servers are the primaries, and follows them through failovers. No method blocks. */
interface Topology {

    static Topology of(LinkContext context, Owner owner) {
        Layout layout = context.driver().layout();
        if (layout instanceof Layout.Sentinel group) {
            return new SentinelTopology(group, new Survey(context, owner), owner);
        }
        if (layout instanceof Layout.Cluster cluster) {
            return new ClusterTopology(cluster, new Survey(context, owner), owner);
        }
        if (layout instanceof Layout.Listed listed) {
            return new ListedTopology(listed.servers(), new Survey(context, owner), owner);
        }
        if (layout instanceof Layout.KnownToClient client) {
            return (OnePrimary) client.primary()::get;
        }
        return (OnePrimary) ((Layout.Single) layout)::address;
    }

    /** The primary of this key as far as is known, or null. */
    @Nullable
    Address primaryOf(byte[] key);

    Set<Address> primaries();

    /**
     * Returns a key under the prefix that no lock uses, because 0xFF occurs in no UTF-8 name. The key belongs to this
     * primary, unless that is impossible, as when the prefix has a hash tag.
     */
    default byte[] spareKey(String prefix, Address primary) {
        for (int i = 0; ; i++) {
            byte[] key = Command.bytes(prefix + "?probe" + i);
            key[Command.bytes(prefix).length] = (byte) 0xFF;
            if (i == 10_000 || primary.equals(primaryOf(key))) {
                return key;
            }
        }
    }

    /** Called four times a second. {@code pressing} if a primary is unknown, or shows signs of a failover. */
    default void check(boolean pressing) {}

    /** Whether those who decide failovers have named this primary since a {@code nanoTime}. Takes no lock. */
    default boolean confirmedSince(Address primary, long time) {
        return System.nanoTime() - time >= 0;
    }

    /** A topology calls these without holding its monitor. */
    interface Owner {

        /** As {@link Outbox#ask}, to any server. */
        CompletableFuture<List<Command>> ask(Address server, Command... commands);

        void primariesFound();

        void lookUpFailed(Throwable cause);
    }

    /** All keys belong to one primary. */
    interface OnePrimary extends Topology {

        /** Null while it is not known. */
        @Nullable
        Address primary();

        @Override
        default @Nullable Address primaryOf(byte[] key) {
            return primary();
        }

        @Override
        default Set<Address> primaries() {
            Address only = primary();
            return only == null ? Set.of() : Set.of(only);
        }
    }
}
