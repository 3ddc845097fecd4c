package io.github.redislock.internal.link.driver;

/** What a socket is opened for. */
public enum Purpose {
    COMMANDS,
    /** For batches that end in {@code WAIT}, which blocks the socket. */
    ACKNOWLEDGEMENTS,
    /** A sentinel has credentials of its own, and no database. */
    SENTINEL,
    SUBSCRIPTION
}
