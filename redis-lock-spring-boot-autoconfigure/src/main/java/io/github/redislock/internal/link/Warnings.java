package io.github.redislock.internal.link;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Warns once for each link about the consequences of a restricted or risky server. */
final class Warnings {
    private static final Log log = LogFactory.getLog(Warnings.class);

    private final Set<String> given = ConcurrentHashMap.newKeySet();

    void infoRefused() {
        once(
                "Redis refuses INFO. Locks work, but the eviction policy cannot be checked, and replicas are found only by testing for them every few seconds. Allow INFO.");
    }

    void waitRefused() {
        once(
                "Redis refuses WAIT. Locks work, but replicas do not acknowledge them, so a failover can lose a held lock. Allow WAIT, or set redis-lock.replica-ack to off.");
    }

    void clientCannotAcknowledge() {
        once(Acknowledger.IMPOSSIBLE + ". Locks work, but a failover can lose a held lock."
                + " Use one of those clients, or set redis-lock.replica-ack to off.");
    }

    void channelRefused() {
        once(
                "Redis refuses the lock's pub/sub channel. Locks work, but a waiter notices a release only at its next retry. Allow SUBSCRIBE and PUBLISH on channels that start with the key prefix.");
    }

    void checkEviction(ServerInfo info) {
        String policy = info.field("maxmemory_policy");
        if (!policy.isEmpty() && !policy.equals("noeviction")) {
            once(
                    "Redis has maxmemory-policy " + policy
                            + ", which can evict a held lock when memory is full. Use noeviction, or put locks on a Redis of their own.");
        }
    }

    private void once(String warning) {
        if (given.add(warning)) {
            log.warn(warning);
        }
    }
}
