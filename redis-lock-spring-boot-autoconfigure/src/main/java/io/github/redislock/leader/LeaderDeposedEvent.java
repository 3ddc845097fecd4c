package io.github.redislock.leader;

/**
 * This instance no longer leads, and its work has been stopped. It follows each {@link LeaderElectedEvent}.
 *
 * @param name the lock's name
 */
public record LeaderDeposedEvent(String name) {}
