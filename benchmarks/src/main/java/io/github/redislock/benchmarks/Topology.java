package io.github.redislock.benchmarks;

/** The Redis that a workload runs on. */
enum Topology {
    LOOPBACK,
    /** The same server, behind a proxy that adds about 1 ms to a round trip. */
    NETWORK,
    /** A server that no peer uses, so its keys, memory and traffic are this library's alone. */
    PRIVATE,
    REPLICA,
    CLUSTER
}
