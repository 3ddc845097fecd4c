package io.github.redislock;

/** Hears of a candidate's terms. Calls alternate, never overlap, and should return quickly: start and stop work here. */
public interface LeaderListener {

    /** The term has begun. The lease has its fencing token. Throwing ends the term. Leave the lease open. */
    void elected(Lease lease);

    /** The term is over. The lock is not given up before this returns. */
    void deposed();
}
