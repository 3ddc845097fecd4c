package io.github.redislock.contract;

import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import java.util.List;

/** Writes its terms into a history that it may share with its rivals. */
public final class Candidate implements LeaderListener {

    private final String name;
    private final List<String> history;
    private volatile Lease lease;

    public Candidate(String name, List<String> history) {
        this.name = name;
        this.history = history;
    }

    @Override
    public void elected(Lease lease) {
        this.lease = lease;
        history.add(name + " elected");
    }

    @Override
    public void deposed() {
        history.add(name + " deposed");
    }

    /** The lease of the latest term. */
    public Lease lease() {
        return lease;
    }
}
