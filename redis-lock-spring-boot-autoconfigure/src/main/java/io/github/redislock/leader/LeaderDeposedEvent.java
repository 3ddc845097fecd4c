package io.github.redislock.leader;

/**
 * This instance is no longer the leader, and its work has been stopped. One follows each {@link LeaderElectedEvent}.
 *
 * @param name the lock's name
 */
public record LeaderDeposedEvent(String name) {}
