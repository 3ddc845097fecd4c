package io.github.redislock.benchmarks;

/** The Redis that a workload runs on. */
enum Topology {
    LOOPBACK,
    /** The same server, behind a proxy that adds about 1 ms to a round trip. */
    NETWORK,
    /** A server that no peer uses, so its keys, memory and traffic are this library's alone. */
    PRIVATE,
    /** A primary about 1 ms away, and its replica about 0.5 ms from that. */
    REPLICA,
    /** The replica is 1 ms from its primary here and on Cluster, as it must use the address that clients are given. */
    SENTINEL,
    CLUSTER;

    boolean isAcrossNetwork() {
        return this != LOOPBACK && this != PRIVATE;
    }
}
