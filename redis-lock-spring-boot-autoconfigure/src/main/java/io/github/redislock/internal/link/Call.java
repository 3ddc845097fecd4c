package io.github.redislock.internal.link;

import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.script.RedisScript;

/** One run of a script. All its keys share a Cluster slot. */
public final class Call {
    private final Script script;
    private final byte[][] keys;
    private final byte[][] args;
    private final @Nullable Script bulk;

    public Call(Script script, byte[][] keys, byte[]... args) {
        this(script, null, keys, args);
    }

    /**
     * A call that a link may merge with others.
     *
     * @param bulk does the common case of many such calls at once. It takes the first two keys and the first argument of
     *     each, and answers with one number for each: that call's answer, or -1 if the call must be sent on its own.
     */
    public Call(Script script, @Nullable Script bulk, byte[][] keys, byte[]... args) {
        this.script = script;
        this.bulk = bulk;
        this.keys = keys;
        this.args = args;
    }

    public Script script() {
        return script;
    }

    public @Nullable Script bulk() {
        return bulk;
    }

    public byte[][] keys() {
        return keys;
    }

    public byte[][] args() {
        return args;
    }

    /** A script with its digest and text read once: {@code DefaultRedisScript} takes a lock for each look at them. */
    public record Script(RedisScript<?> source, String sha1, String text) {
        public Script(RedisScript<?> source) {
            this(source, source.getSha1(), source.getScriptAsString());
        }
    }
}
