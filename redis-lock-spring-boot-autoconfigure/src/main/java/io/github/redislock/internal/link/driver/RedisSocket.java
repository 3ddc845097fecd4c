package io.github.redislock.internal.link.driver;

import java.util.List;

/** One connection to one server. It never reconnects, and so never sends a command twice. */
public interface RedisSocket {

    /**
     * Writes the commands in order, and completes them in order. It may block until the last is complete, and does not
     * use the connection after that. A subscriber's socket takes one {@code SUBSCRIBE}, and then only {@code PING}.
     */
    void send(List<Command> commands);

    boolean isOpen();

    /** May block briefly. Ends a {@link #send} that is under way, at once or at that call's own timeout. */
    void close();
}
