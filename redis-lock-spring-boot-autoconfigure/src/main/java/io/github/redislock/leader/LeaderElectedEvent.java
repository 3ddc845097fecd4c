package io.github.redislock.leader;

import io.github.redislock.Lease;

/**
 * This instance has become the leader, and its work has been started. If a listener throws, the term ends.
 *
 * @param name the lock's name
 * @param lease the leader's lease, which already has its fencing token; do not close it
 */
public record LeaderElectedEvent(String name, Lease lease) {}
