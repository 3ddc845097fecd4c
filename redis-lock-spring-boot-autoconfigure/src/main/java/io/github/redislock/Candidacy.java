package io.github.redislock;

/** A candidate's part in a leader election. After it loses the leadership, it becomes a candidate again. */
public interface Candidacy extends AutoCloseable {

    /** Whether this candidate is the leader now. It needs no I/O. */
    boolean isLeader();

    /** Leaves the election. If this candidate is the leader, its term ends, and another can take over at once. */
    @Override
    void close();
}
