package io.github.redislock.internal.link.blocking;

import io.github.redislock.ReplicaAck;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.Warnings;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.TransientDataAccessResourceException;

/** What {@code replica-ack} asks of a server, and what it means when that cannot be had. */
final class Acknowledgement {
    private static final String IMPOSSIBLE =
            "Replicas cannot acknowledge locks through this connection factory, as its client is not Lettuce, Jedis or Redisson";

    private final ReplicaAck setting;
    private final Warnings warnings;
    // Under auto alone: a count fails closed.
    private final AtomicBoolean givenUp = new AtomicBoolean();

    Acknowledgement(ReplicaAck setting, Warnings warnings) {
        this.setting = setting;
        this.warnings = warnings;
    }

    /** How many must acknowledge, of a primary with so many replicas. */
    int required(int replicas) {
        return givenUp.get() ? 0 : setting.required(replicas);
    }

    /** Deals with a need for acknowledgement that the client cannot meet. */
    void impossible() {
        if (!setting.equals(ReplicaAck.AUTO)) {
            throw new InvalidDataAccessApiUsageException(IMPOSSIBLE + ". Set redis-lock.replica-ack to auto or off.");
        }
        if (!givenUp.getAndSet(true)) {
            LogFactory.getLog(Warnings.class)
                    .warn(IMPOSSIBLE + ". Locks work, but a failover can lose a held lock."
                            + " Use one of those clients, or set redis-lock.replica-ack to off.");
        }
    }

    /** Reads the reply to {@code WAIT}: null if the writes before it count. */
    @Nullable
    Throwable failure(int required, @Nullable Object reply) {
        if (reply instanceof Throwable error) {
            if (!setting.equals(ReplicaAck.AUTO) || !Errors.isRefusal(error)) {
                return error;
            }
            givenUp.set(true);
            warnings.waitRefused();
            return null;
        }
        return reply instanceof Long count && count >= required
                ? null
                : new TransientDataAccessResourceException(
                        reply + " of the " + required + " replicas that replica-ack asks for acknowledged in time");
    }
}
