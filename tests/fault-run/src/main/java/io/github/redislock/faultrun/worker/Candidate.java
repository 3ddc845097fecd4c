package io.github.redislock.faultrun.worker;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Stands for election for a while, and records its terms. */
final class Candidate implements LeaderListener {
    private final Journal journal;
    private final Claim claim;
    private @Nullable Holding term;
    private Journal.@Nullable Call deposal;

    Candidate(Journal journal, Claim claim) {
        this.journal = journal;
        this.claim = claim;
    }

    void stand(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        Candidacy candidacy = claim.lock().elect(this);
        while (System.nanoTime() < end) {
            observe();
            LockSupport.parkNanos(Holding.POLL);
        }
        Journal.Call resignation = journal.begin("resign", Worker.COMMAND_TIMEOUT);
        candidacy.close();
        resignation.end("ok");
    }

    private synchronized void observe() {
        if (term != null) {
            term.observe();
            if (term.isLost() && deposal == null) {
                deposal = journal.begin("deposed", Duration.ZERO);
            }
        }
    }

    @Override
    public synchronized void elected(Lease lease) {
        if (term != null) {
            journal.misbehaved("elected twice in a row");
        }
        term = new Holding(journal, claim, lease);
        term.token(lease.name());
    }

    @Override
    public synchronized void deposed() {
        if (term == null) {
            journal.misbehaved("deposed without a term");
            return;
        }
        if (deposal != null) {
            deposal.end("ok");
        }
        // Winding down takes time, in which no successor may be elected.
        term.work(Duration.ofMillis(20));
        term.finish();
        term = null;
        deposal = null;
    }
}
