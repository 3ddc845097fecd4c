package io.github.redislock.internal.link;

import io.github.redislock.ReplicaAck;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.ErrorReply;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.data.redis.RedisConnectionFailureException;

/**
 * Has the replicas of one primary acknowledge writes. {@code WAIT} blocks its socket and covers only that socket's
 * writes, so each batch ends in one {@code WAIT} and has a socket to itself.
 *
 * <p>A <em>probe</em> is a write and a {@code WAIT} of the link's own. It finds replicas that {@code INFO} does not
 * show, and tells a server that refuses {@code WAIT} from one that has stopped being a primary.
 *
 * <p>A <em>head count</em> is a {@code WAIT} for no replicas. It never blocks, so it can go with a heartbeat. It misses
 * a replica that is behind, and counts a client that only listens, so it can only give the cue for a probe.
 */
final class Acknowledger implements Outbox.Owner {

    static final String IMPOSSIBLE =
            "Replicas cannot acknowledge locks through this connection factory, as its client is not Lettuce, Jedis or Redisson";

    private static final long PROBE_PERIOD = TimeUnit.SECONDS.toNanos(5);

    private final LinkContext context;
    private final Primary primary;
    private final Topology topology;
    private final ReplicaAck setting;
    private final boolean possible;
    private final ReplicaListing listing = new ReplicaListing();
    private final Replicas replicas;
    private final Outbox outbox;
    /** Short enough for the verdict to arrive within the command timeout. */
    private final long longestWait;

    /** Whether the last head count was answered. A refused one is not repeated with every heartbeat. */
    private volatile boolean counts;

    private volatile boolean waitRefused;
    private volatile long probedAt = System.nanoTime() - PROBE_PERIOD;

    Acknowledger(LinkContext context, Primary primary, Topology topology) {
        this.context = context;
        this.primary = primary;
        this.topology = topology;
        this.setting = context.settings().replicaAck();
        this.possible = context.driver().keepsBatchesTogether();
        this.replicas = new Replicas(context.firstContact(), time -> topology.confirmedSince(primary.address, time));
        this.longestWait = context.timeout() / 4 * 3;
        this.outbox = new Outbox(context, primary.address, Purpose.ACKNOWLEDGEMENTS, this);
    }

    /** How many replicas must acknowledge a write now. A configured count applies even if it cannot be met. */
    int required() {
        return setting.required(possible && !waitRefused ? replicas.assumed() : 0);
    }

    boolean hasHeardOfReplicas() {
        return !replicas.isUnknown();
    }

    boolean isInDoubt() {
        return replicas.isInDoubt();
    }

    void add(Request request) {
        outbox.addToBatch(request);
    }

    /** For a client that cannot send {@code WAIT}. Fails the request if a count of replicas demands it. */
    boolean mayGoWithout(Request request) {
        boolean demanded = request.call.isAcknowledged() && required() > 0;
        if (demanded) {
            request.fail(new NotSentException(IMPOSSIBLE + ". Set redis-lock.replica-ack to auto or off.", null));
        }
        return !demanded;
    }

    /** Whether to send a head count ahead of the next {@code INFO}. */
    boolean wantsHeadCount(boolean withFullInfo) {
        return possible && isAuto() && (withFullInfo || (counts && listing.listsNone()));
    }

    void learn(ServerInfo latest, @Nullable Command headCount) {
        listing.read(latest);
        if (headCount != null) {
            counts = headCount.succeeded();
            listing.counted(counts ? countOf(headCount) : 0);
        }
        listing.replicas().ifPresent(count -> replicas.learn(latest, count));
        if (!possible && isAuto() && (latest.isReplica() || latest.replicas().orElse(0) > 0)) {
            context.warnings().clientCannotAcknowledge();
        }
    }

    /** The first calls wait for this, so it is brief. A longer probe follows with the next heartbeat. */
    void probeIfUnknown(Consumer<Question> conversation) {
        if (possible && isAuto() && replicas.isUnknown() && !waitRefused) {
            Question probe = new Question(probe(context.timeout() / 4));
            conversation.accept(probe);
            readProbe(probe.commands);
        }
    }

    void probeIfDue() {
        boolean useful = listing.needsProbe() || (waitRefused && replicas.assumed() > 0);
        if (possible && isAuto() && useful && System.nanoTime() - probedAt >= PROBE_PERIOD) {
            var unused = probeNow();
        }
    }

    void renew() {
        outbox.pool.renew();
    }

    void retire() {
        outbox.pool.retire();
    }

    @Override
    public boolean needsSocket() {
        return possible && hasHeardOfReplicas() && required() > 0;
    }

    /** A replaced primary may have kept one of its replicas, which would acknowledge. */
    @Override
    public void greet(Consumer<Question> conversation) {
        boolean checks = primary.succession.hasPredecessor(System.nanoTime());
        Command hello = checks ? Command.of("INFO", "replication") : new Command("PING");
        conversation.accept(new Question(hello));
        if (checks
                && hello.succeeded()
                && !primary.succession.admits(new ServerInfo(hello.words().get(0)), System.nanoTime())) {
            throw new RedisConnectionFailureException(Succession.REPLACED);
        }
    }

    @Override
    public void encode(List<Request> requests, List<Command> batch) {
        int required = required();
        if (required == 0 || requests.isEmpty()) {
            Outbox.Owner.super.encode(requests, batch);
            return;
        }
        Command wait = Command.waitFor(required, longestWait);
        CompletableFuture<Boolean> verdict = new CompletableFuture<>();
        Futures.when(wait.reply(), (count, failure) -> judge(required, count, failure, verdict));
        for (Request request : requests) {
            request.writeTo(batch, (reply, failure) -> {
                if (reply != null && request.call.awaitsReplicas(reply)) {
                    Futures.when(verdict, (passed, failed) -> Futures.complete(request.reply, reply, failed));
                } else {
                    answered(request, reply, failure);
                }
            });
        }
        batch.add(wait);
    }

    @Override
    public void answered(Request request, @Nullable List<Object> reply, @Nullable Throwable failure) {
        primary.answered(request, reply, failure);
    }

    private void judge(
            int required,
            @Nullable List<Object> count,
            @Nullable Throwable failure,
            CompletableFuture<Boolean> verdict) {
        if (count != null && (Long) count.get(0) >= required) {
            verdict.complete(true);
        } else if (count != null) {
            verdict.completeExceptionally(unacknowledged("only " + count.get(0) + " of " + required + " did", null));
        } else if (failure instanceof ErrorReply && isAuto()) {
            Futures.when(
                    probeNow(),
                    (refused, probeFailure) -> Futures.complete(
                            verdict,
                            true,
                            Boolean.TRUE.equals(refused) ? null : unacknowledged("WAIT failed", failure)));
        } else {
            verdict.completeExceptionally(unacknowledged("WAIT failed", failure));
        }
    }

    private RuntimeException unacknowledged(String why, @Nullable Throwable failure) {
        RuntimeException unacknowledged = new TransientDataAccessResourceException("The replicas of " + primary.address
                + " did not acknowledge the lock in time: " + why + ". See redis-lock.replica-ack.");
        if (failure != null) {
            // Suppressed and not the cause, which would suggest that the write itself was refused.
            unacknowledged.addSuppressed(failure);
        }
        return unacknowledged;
    }

    private CompletableFuture<Boolean> probeNow() {
        probedAt = System.nanoTime();
        return outbox.ask(probe(longestWait)).thenApply(this::readProbe);
    }

    /**
     * Without a write, {@code WAIT} would also count a client that only listens, such as {@code redis-cli --replica}.
     */
    private Command[] probe(long wait) {
        byte[] key = topology.spareKey(context.settings().keyPrefix(), primary.address);
        return new Command[] {
            Command.of("SET", key, "", "PX", 1000),
            Command.of("DEL", key),
            Command.waitFor(1, wait),
            Command.of("DEL", key)
        };
    }

    /** Returns whether the server refuses {@code WAIT}: it fails, between two writes that only a primary takes. */
    private boolean readProbe(List<Command> probe) {
        if (probe.get(2).succeeded()) {
            waitRefused = false;
            int count = countOf(probe.get(2));
            listing.counted(count);
            if (listing.replicas().isEmpty()) {
                replicas.learn(listing.info(), count);
            }
        } else if (probe.get(1).succeeded() && probe.get(3).succeeded()) {
            waitRefused = true;
            context.warnings().waitRefused();
            return true;
        }
        return false;
    }

    private static int countOf(Command wait) {
        return wait.reply().join().stream().findFirst().orElse(0L) instanceof Long count ? count.intValue() : 0;
    }

    private boolean isAuto() {
        return setting.equals(ReplicaAck.AUTO);
    }
}
