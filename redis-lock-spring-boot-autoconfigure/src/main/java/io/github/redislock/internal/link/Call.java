package io.github.redislock.internal.link;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.script.RedisScript;

/**
 * One script or one {@code SET NX}, and how it must travel. All its keys share a Cluster slot. Set the options before
 * the call is sent: each changes this call and returns it.
 */
public final class Call {

    private final @Nullable Script script;
    private final @Nullable Script bulk;
    private final byte[][] keys;
    private final byte[][] args;
    private Duration ttl = Duration.ZERO;
    private boolean mayBlock;
    private boolean needsTemplate;
    private boolean urgent;
    private BooleanSupplier wanted = () -> true;
    private @Nullable Predicate<List<Object>> acknowledgedIf;

    public Call(Script script, byte[][] keys, byte[]... args) {
        this(script, null, keys, args);
    }

    /**
     * A call that the link may merge with others that have the same {@code bulk}.
     *
     * @param bulk does the common case of many such calls at once. It takes the first two keys and the first argument
     *     of each, and answers with one number for each: that call's answer, or -1 if the call must be sent on its own.
     */
    public Call(@Nullable Script script, @Nullable Script bulk, byte[][] keys, byte[]... args) {
        this.script = script;
        this.bulk = bulk;
        this.keys = keys;
        this.args = args;
    }

    /** {@code SET NX} with a ttl. It answers as a script would: with 1 if it set the key, and else with 0. */
    public static Call setIfAbsent(byte[] key, byte[] value, Duration ttl) {
        Call call = new Call(null, null, new byte[][] {key}, value);
        call.ttl = ttl;
        return call;
    }

    /** For renewals and releases. The call goes before all that are not urgent, and is never refused for overload. */
    public Call urgent() {
        urgent = true;
        return this;
    }

    /**
     * Asks just before sending whether the call is still wanted. If not, it fails with {@link NotSentException}.
     *
     * @param wanted runs on an I/O thread, so it should only read a volatile field
     */
    public Call onlyIf(BooleanSupplier wanted) {
        this.wanted = wanted;
        return this;
    }

    /**
     * Sends {@code WAIT} right behind the call, where {@code replica-ack} asks for it. A reply that passes the test is
     * kept back until the replicas have acknowledged, and the call fails if they do not. Other replies come at once.
     */
    public Call acknowledgedIf(Predicate<List<Object>> wrote) {
        acknowledgedIf = wrote;
        return this;
    }

    /**
     * Lets the link make the call through {@code RedisTemplate} on the sending thread, for about one command timeout at
     * most. An interrupt may then fail the call, and leaves the flag set.
     */
    public Call mayBlock(boolean mayBlock) {
        this.mayBlock = mayBlock;
        return this;
    }

    /**
     * Makes the call through {@code RedisTemplate} on every client, and so that no interrupt can fail it. Replicas are not awaited.
     */
    public Call throughTemplate() {
        needsTemplate = true;
        return this;
    }

    /** The same call on its first key alone, for a slot that is migrating. It no longer blocks the sending thread. */
    public Call onFirstKey() {
        Call copy = new Call(script, null, new byte[][] {keys[0]}, args);
        copy.ttl = ttl;
        copy.needsTemplate = needsTemplate;
        copy.urgent = urgent;
        copy.wanted = wanted;
        copy.acknowledgedIf = acknowledgedIf;
        return copy;
    }

    public Script script() {
        return Objects.requireNonNull(script, "SET has no script");
    }

    public byte[][] keys() {
        return keys;
    }

    public byte[][] args() {
        return args;
    }

    @Nullable
    Script bulk() {
        return bulk;
    }

    public boolean isSet() {
        return script == null;
    }

    public Duration ttl() {
        return ttl;
    }

    boolean mayBlock() {
        return mayBlock;
    }

    boolean needsTemplate() {
        return needsTemplate;
    }

    boolean isUrgent() {
        return urgent;
    }

    public boolean isWanted() {
        return wanted.getAsBoolean();
    }

    boolean isAcknowledged() {
        return acknowledgedIf != null;
    }

    public boolean awaitsReplicas(List<Object> reply) {
        return acknowledgedIf != null && acknowledgedIf.test(reply);
    }

    /** A script with its digest and text read once: {@code DefaultRedisScript} takes a lock for each look at them. */
    public record Script(RedisScript<?> source, String sha1, String text) {

        public Script(RedisScript<?> source) {
            this(source, source.getSha1(), source.getScriptAsString());
        }
    }
}
