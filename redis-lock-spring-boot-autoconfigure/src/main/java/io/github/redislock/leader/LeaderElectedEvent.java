package io.github.redislock.leader;

import io.github.redislock.Lease;

/**
 * This instance has become the leader, and its work has been started. A listener that throws ends the term.
 *
 * @param name the lock's name
 * @param lease the term's lease, which has its fencing token; leave it open
 */
public record LeaderElectedEvent(String name, Lease lease) {}
