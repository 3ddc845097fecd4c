package io.github.redislock.faultrun.worker;

import java.util.List;
import java.util.stream.Stream;

/** The names that workers lock. */
public final class Names {

    /** Their hash tags fall in the first, second and last third of the Cluster slots. */
    static final List<String> ACCOUNTS = List.of("account{b}", "account{c}", "account{a}");

    static final String DOCUMENT = "document";
    static final String ARCHIVE = "archive";
    static final String POOL = "pool";
    static final String LONG_JOB = "long-job";
    static final String FIXED_TERM = "fixed-term";
    static final String LEADER = "leader";

    /** Not awaited after a round, as a killed holder keeps it for the longest ttl. */
    static final String RELAY = "relay";

    private Names() {}

    /** What all workers compete for. */
    public static List<String> shared() {
        return Stream.concat(ACCOUNTS.stream(), Stream.of(DOCUMENT, ARCHIVE, POOL, LONG_JOB, FIXED_TERM, LEADER))
                .toList();
    }

    /** Names that only this worker takes, one in each account's slot: they show that it can reach every shard. */
    public static List<String> own(String worker) {
        return ACCOUNTS.stream().map(account -> account + ":" + worker).toList();
    }
}
