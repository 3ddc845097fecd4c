package io.github.redislock.internal.link.blocking;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A way to one primary, used by one worker at a time. An interrupt ends its waits. */
interface Line {

    /**
     * Sends a batch once, on one socket, and throws if that socket fails.
     *
     * @param batch given the most commands that it may return; asked when they can be sent at once, and no sooner
     * @return for each command its reply, or its error as an exception
     */
    List<@Nullable Object> send(IntFunction<List<Command>> batch) throws Exception;

    /** False once it is known that {@link #send} would fail. */
    default boolean isOpen() {
        return true;
    }

    default void close() {}
}
