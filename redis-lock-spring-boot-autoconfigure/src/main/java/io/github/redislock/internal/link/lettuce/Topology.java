package io.github.redislock.internal.link.lettuce;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Knows which servers are the primaries, and follows them through failovers. */
interface Topology {

    /** The primary of this key as far as is known, or null. */
    @Nullable
    Node known(byte[] key);

    /** Finds the primary of this key. */
    CompletableFuture<Node> find(byte[] key);

    Collection<Node> primaries();

    /** Called four times a second, to look again if there is reason to. */
    void check();
}
