package io.github.redislock.faultrun.fault;

import java.time.Duration;

/**
 * One entry of a schedule.
 *
 * @param worker the victim's index, for a fault of a worker or its links
 * @param after the pause before it
 * @param seed decides the rest: which links, which shard, how slow
 */
public record Fault(Kind kind, int worker, Duration after, Duration length, long seed) {}
