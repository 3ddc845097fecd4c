package io.github.redislock.faultrun.worker;

import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import org.springframework.core.io.ClassPathResource;

/** Counters in a Redis of their own that no fault touches. Each refuses a token lower than one it has seen. */
final class FencedStore {
    private final RedisCommands<String, String> redis;
    private final String script;

    FencedStore(RedisCommands<String, String> redis) throws IOException {
        this.redis = redis;
        this.script = redis.scriptLoad(new ClassPathResource("fenced-counter.lua", FencedStore.class)
                .getContentAsString(StandardCharsets.UTF_8));
    }

    /** Empty if the token is stale. */
    OptionalLong read(String name, long token) {
        long value = call(name, Long.toString(token));
        return value < 0 ? OptionalLong.empty() : OptionalLong.of(value);
    }

    /** False if the token is stale. */
    boolean write(String name, long token, long value) {
        return call(name, Long.toString(token), Long.toString(value)) >= 0;
    }

    private long call(String name, String... args) {
        return redis.<Long>evalsha(script, ScriptOutputType.INTEGER, new String[] {name}, args);
    }
}
