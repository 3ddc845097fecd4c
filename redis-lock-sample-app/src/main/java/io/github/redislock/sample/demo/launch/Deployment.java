package io.github.redislock.sample.demo.launch;

/** What runs beside instance A, with the servers described for people. Instance B has no such bean. */
public record Deployment(String redis, boolean ownsRedis, String database, InstanceProcess instanceB) {}
