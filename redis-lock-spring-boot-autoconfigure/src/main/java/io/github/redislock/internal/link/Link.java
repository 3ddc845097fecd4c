package io.github.redislock.internal.link;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * The way to Redis. Constructing one neither blocks nor fails while Redis is down.
 *
 * <p>No method blocks, unless told that it may. Every future completes, about a command timeout after Redis falls silent
 * at the latest, and may do so on an I/O thread. A command that may have run is never sent again. Cluster redirects and
 * {@code NOSCRIPT} are dealt with here. A failure is the client's own exception: {@link Errors} reads it.
 */
public interface Link extends AutoCloseable {

    /**
     * Sends a call to the primary of its first key. Every call answers with a flat list of Long and byte[]. A call whose
     * future is done before it has been sent, as by cancelling, is dropped.
     */
    default CompletableFuture<List<Object>> send(Call call) {
        if (!call.isWanted()) {
            return CompletableFuture.failedFuture(new NotSentException("The call is no longer wanted", null));
        }
        if (!call.isSet()) {
            return call.isAcknowledged() ? evalAcknowledged(call) : eval(call);
        }
        if (call.isAcknowledged() && needsAcknowledgement(call.keys()[0])) {
            String set = "return {redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0}";
            byte[] millis = Long.toString(call.ttl().toMillis()).getBytes(StandardCharsets.UTF_8);
            return evalAcknowledged(
                    new Call(new Call.Script(RedisScript.of(set, List.class)), call.keys(), call.args()[0], millis));
        }
        return setIfAbsent(call.keys()[0], call.args()[0], call.ttl(), call.path() == Call.Path.CALLERS_THREAD)
                .thenApply(set -> List.of(set ? 1L : 0L));
    }

    /** Whether the subscription is established now. While it is not, messages go unheard. */
    default boolean isSubscribed() {
        return true;
    }

    /** Whether one script may be given keys that have nothing to do with each other. On Cluster it may not. */
    default boolean takesUnrelatedKeys() {
        return true;
    }

    /** Tells the link that {@code PUBLISH} failed inside a script. It warns once. */
    default void publishRefused() {}

    /**
     * {@code SET NX} with a ttl.
     *
     * @param mayBlock whether the link may use this thread, for one command timeout at most; an interrupt then fails the
     *     future and leaves the flag set
     */
    CompletableFuture<Boolean> setIfAbsent(byte[] key, byte[] value, Duration ttl, boolean mayBlock);

    /** Runs a script on the primary of its first key. Every script answers with a flat list of Long and byte[]. */
    CompletableFuture<List<Object>> eval(Call call);

    /**
     * As {@link #eval}, and fails unless as many replicas as {@code replica-ack} asks for have acknowledged the script's
     * writes. The wait for them stalls no other call.
     */
    CompletableFuture<List<Object>> evalAcknowledged(Call call);

    /** Whether writes to this key need acknowledgement now. True while that is not known. */
    boolean needsAcknowledgement(byte[] key);

    /**
     * Keeps one subscription alive until the link closes. Called once at most.
     *
     * @param onSubscribed runs each time it has been established, as messages may have been missed before
     */
    void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed);

    /** Fails what is unanswered, and ends the link's threads before it returns. */
    @Override
    void close();
}
