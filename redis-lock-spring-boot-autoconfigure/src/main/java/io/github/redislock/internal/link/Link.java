package io.github.redislock.internal.link;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The connection to Redis. Creating a link does not block, and does not fail while Redis is down.
 *
 * <p>No method blocks, unless a call allows it. Every future completes, possibly on an I/O thread. If Redis stops
 * answering, that takes about one command timeout. A command that may have run is never sent again. Calls may run in
 * any order. The link handles Cluster redirects and {@code NOSCRIPT}. Use {@link Errors} to interpret a failure.
 */
public interface Link extends AutoCloseable {

    /**
     * Sends a call to the primary of its first key. Every call answers with a flat list of Long and byte[]. A call
     * whose future is done before it has been sent, as by cancelling, is dropped.
     */
    CompletableFuture<List<Object>> send(Call call);

    /** Whether writes to this key need acknowledgement now. True while that is not known. */
    boolean needsAcknowledgement(byte[] key);

    /** Whether all keys go to one server, as far as is known. */
    boolean takesUnrelatedKeys();

    /** For each primary that is known, a key under the prefix that belongs there and that no lock has. */
    List<byte[]> spareKeyOnEachPrimary(String keyPrefix);

    /**
     * Keeps one subscription alive while the link is open. Called once at most.
     *
     * @param onSubscribed runs each time it has been established, as messages may have been missed before
     */
    void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed);

    /** Whether the subscription is established now. While it is not, messages are missed. */
    boolean isSubscribed();

    /** Tells the link that {@code PUBLISH} failed inside a script. It warns once. */
    void publishRefused();

    /** Fails what is unanswered, and ends the link's threads before it returns. */
    @Override
    void close();
}
