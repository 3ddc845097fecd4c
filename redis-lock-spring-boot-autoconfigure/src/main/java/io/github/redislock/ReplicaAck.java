package io.github.redislock;

import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** How many replicas must have a lock before it counts as taken or renewed. */
public final class ReplicaAck {

    /** One replica must acknowledge if the primary lists any replicas. Otherwise none has to. */
    public static final ReplicaAck AUTO = new ReplicaAck(-1);

    /** No replica has to acknowledge. A failover may then lose a held lock. */
    public static final ReplicaAck OFF = new ReplicaAck(0);

    private final int count;

    private ReplicaAck(int count) {
        this.count = count;
    }

    /** This many replicas must always acknowledge. If fewer can be reached, locks are unavailable. */
    public static ReplicaAck of(int count) {
        Assert.isTrue(count >= 0, () -> "replica-ack must be auto, off or a count of replicas, but is " + count);
        return count == 0 ? OFF : new ReplicaAck(count);
    }

    /** How many must acknowledge a write to a primary that lists this many replicas. */
    public int required(int listed) {
        return count < 0 ? Math.min(listed, 1) : count;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ReplicaAck that && count == that.count;
    }

    @Override
    public int hashCode() {
        return count;
    }

    @Override
    public String toString() {
        return count < 0 ? "auto" : count == 0 ? "off" : Integer.toString(count);
    }
}
