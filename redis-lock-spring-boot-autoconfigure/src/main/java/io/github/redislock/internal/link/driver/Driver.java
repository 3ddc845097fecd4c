package io.github.redislock.internal.link.driver;

import java.util.function.Consumer;

/** All that the link needs of a Redis client. To add a client, implement this and name it in {@link Drivers}. */
public interface Driver extends AutoCloseable {

    Layout layout();

    /** Blocks until the socket has logged in. */
    CommandSocket connect(Address address, Purpose purpose) throws Exception;

    /** As {@link #connect}, for a socket that will subscribe. */
    RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) throws Exception;

    /**
     * An {@link ErrorReply} if that is what this exception of the client or of Spring Data means, and else the same.
     */
    Throwable translate(Throwable failure);

    /** Whether a socket takes more commands, from any thread, while replies are outstanding. */
    boolean multiplexes();

    /** How many sockets one server may get for one purpose. */
    default int mostSockets() {
        return 8;
    }

    /** Whether a batch is certain to stay on one real socket, as {@code WAIT} needs. */
    default boolean keepsBatchesTogether() {
        return true;
    }

    /** Whether a caller's thread may make a template call. The call must then end at the command timeout. */
    default boolean mayUseCallersThread() {
        return true;
    }

    /** Whether {@link CommandSocket#uninterruptibleConnection} is safe on a thread that may be interrupted. */
    default boolean waitsThroughInterrupts() {
        return false;
    }

    /** Whether the factory has been restarted for other servers, so that a new driver is needed. Does not block. */
    default boolean isOutdated() {
        return false;
    }

    @Override
    default void close() {}
}
