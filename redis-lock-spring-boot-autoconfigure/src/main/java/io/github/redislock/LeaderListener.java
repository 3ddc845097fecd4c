package io.github.redislock;

/**
 * Is told when a candidate becomes the leader, and when its term as leader ends. The two calls alternate and never
 * overlap. They should return quickly: start and stop the work here, but run it on another thread.
 */
public interface LeaderListener {

    /**
     * Called when the term begins. The lease already has its fencing token. Do not close the lease. If this method
     * throws, the term ends.
     */
    void elected(Lease lease);

    /** Called when the term ends. The lock is not released before this method returns, but it may have been lost. */
    void deposed();
}
