package io.github.redislock.internal.link.driver;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;

/** A socket for ordinary commands. */
public interface CommandSocket extends RedisSocket {

    /**
     * Spring Data's connection on this socket, for one {@code RedisTemplate} call. Closing it leaves the socket open.
     */
    RedisConnection connection();

    /** As {@link #connection}. If the driver says so, its calls wait for their reply in spite of an interrupt. */
    default RedisConnection uninterruptibleConnection() {
        return connection();
    }

    /** The thread that writes to the socket, if {@link #send} does not block there. */
    default @Nullable Executor ioThread() {
        return null;
    }
}
