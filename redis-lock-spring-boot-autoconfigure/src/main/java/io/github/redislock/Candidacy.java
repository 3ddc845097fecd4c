package io.github.redislock;

/** A standing in a leader election. A deposed candidate stands again by itself. */
public interface Candidacy extends AutoCloseable {

    /** Whether this candidate leads now. Needs no I/O. */
    boolean isLeader();

    /** Withdraws. A leader is deposed, and then a successor takes over at once. */
    @Override
    void close();
}
