package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.DefaultRedisScript;

/** The Lua files beside this class. A line {@code --#include name} stands for that file. */
final class Scripts {
    private static final Pattern INCLUDE = Pattern.compile("^--#include (\\w+)$", Pattern.MULTILINE);

    static final Script ACQUIRE = load("acquire");
    static final Script ACQUIRE_MANY = load("acquire-many");
    static final Script RELEASE = load("release");
    static final Script RELEASE_MANY = load("release-many");
    static final Script EXTEND = load("extend");
    static final Script EXTEND_MANY = load("extend-many");
    static final Script EXTEND_PART = load("extend-part");
    static final Script FENCE = load("fence");
    static final Script RENEW = load("renew");
    static final Script UNLOCK = load("unlock");
    static final Script INSPECT = load("inspect");
    static final Script REVOKE = load("revoke");
    static final Script SCAN = load("scan");
    static final Script PROBE = load("probe");

    private Scripts() {}

    /** Reads the files now, by initializing this class. Otherwise the first lock would, perhaps on an event loop. */
    static void preload() {}

    private static Script load(String name) {
        String text =
                INCLUDE.matcher(read(name)).replaceAll(include -> Matcher.quoteReplacement(read(include.group(1))));
        // Proxies that check scripts by pattern would read the comments as code.
        return new Script(new DefaultRedisScript<>(text.replaceAll("(?m)^ *--.*\\R", ""), List.class));
    }

    private static String read(String name) {
        try {
            return new ClassPathResource(name + ".lua", Scripts.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
