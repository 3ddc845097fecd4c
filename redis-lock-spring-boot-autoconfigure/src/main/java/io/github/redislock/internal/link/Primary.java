package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.ErrorReply;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;

/** One primary. It chooses how each call is sent, interprets the replies, and reads {@code INFO}. */
final class Primary implements Outbox.Owner {

    private static final long HEARTBEAT = TimeUnit.SECONDS.toNanos(1);
    /** How often to ask again for what rarely changes, and for what was refused. */
    private static final long FULL_INFO = TimeUnit.SECONDS.toNanos(10);

    final Address address;
    final Succession succession = new Succession();

    private final LinkContext context;
    private final Router router;
    private final Outbox commands;
    private final Acknowledger acknowledger;
    private final ReleaseBatcher releases = new ReleaseBatcher(this);
    private final AtomicBoolean beating = new AtomicBoolean();
    private final AtomicInteger reconnects = new AtomicInteger();

    private volatile ServerInfo fullInfo = ServerInfo.REFUSED;
    private volatile long fullInfoAt = System.nanoTime();
    private volatile long beatAt = System.nanoTime();
    private volatile long clusterDownAt = System.nanoTime() - HEARTBEAT;

    Primary(LinkContext context, Address address, Topology topology, Router router) {
        this.context = context;
        this.address = address;
        this.router = router;
        this.acknowledger = new Acknowledger(context, this, topology);
        this.commands = new Outbox(context, address, Purpose.COMMANDS, this);
    }

    /** Makes the call through the template on this thread, if it may block and would gain nothing from a batch. */
    boolean tryOnThisThread(Request request) {
        return request.call.mayBlock()
                && (!request.call.needsTemplate() || context.driver().waitsThroughInterrupts())
                && context.driver().mayUseCallersThread()
                && !Thread.currentThread().isInterrupted()
                && !awaitsReplicas(request)
                && releases.goesAlone(request)
                && commands.tryTemplateCall(request);
    }

    void add(Request request) {
        if (!context.driver().keepsBatchesTogether()) {
            if (acknowledger.mayGoWithout(request)) {
                commands.addTemplateCall(request);
            }
        } else if (request.call.needsTemplate() && !request.asking) {
            commands.addTemplateCall(request);
        } else if (awaitsReplicas(request) && acknowledger.hasHeardOfReplicas()) {
            acknowledger.add(request);
        } else {
            commands.addToBatch(request);
        }
    }

    CompletableFuture<List<Command>> ask(Command... question) {
        return commands.ask(question);
    }

    boolean needsAcknowledgement() {
        return acknowledger.required() > 0;
    }

    boolean isReady() {
        return commands.pool.isReady();
    }

    boolean isTroubled() {
        return commands.pool.isTroubled();
    }

    /** Whether there are signs of a failover, so that the topology should look again. */
    boolean needsSecondOpinion() {
        return isTroubled() || acknowledger.isInDoubt() || System.nanoTime() - clusterDownAt < HEARTBEAT;
    }

    /** Rises when other sockets to this address have probably broken, or lead to a former server. */
    int reconnects() {
        return reconnects.get();
    }

    /** Called at least four times a second. */
    void check() {
        commands.pool.wake();
        long now = System.nanoTime();
        if ((now - beatAt < HEARTBEAT && !isTroubled()) || beating.getAndSet(true)) {
            return;
        }
        beatAt = now;
        boolean full = now - fullInfoAt >= FULL_INFO;
        Command[] question = full || !fullInfo.isRefused() ? askForInfo(full) : new Command[] {new Command("PING")};
        CompletableFuture<?> learnt = commands.ask(question).thenAccept(answers -> {
            if (answers.size() > 1 && learn(answers, full) != null) {
                renewSockets();
            }
            acknowledger.probeIfDue();
        });
        Futures.when(learnt, (done, failure) -> beating.set(false));
    }

    void retire() {
        commands.pool.retire();
        acknowledger.retire();
    }

    @Override
    public boolean needsSocket() {
        return true;
    }

    @Override
    public void greet(Consumer<Question> conversation) {
        Question question = new Question(askForInfo(true));
        conversation.accept(question);
        String formerServer = fullInfo.runId();
        String unfit = learn(question.commands, true);
        if (unfit != null) {
            throw new RedisConnectionFailureException(unfit);
        }
        if (!formerServer.isEmpty() && !formerServer.equals(fullInfo.runId())) {
            renewSockets();
        } else if (!commands.pool.isReady()) {
            reconnects.incrementAndGet();
        }
        acknowledger.probeIfUnknown(conversation);
    }

    @Override
    public void connected() {
        router.checkSubscription();
    }

    @Override
    public void encode(List<Request> requests, List<Command> batch) {
        List<Request> plain = new ArrayList<>(requests.size());
        for (Request request : requests) {
            // A new socket's greeting may just have told of replicas.
            if (awaitsReplicas(request)) {
                acknowledger.add(request);
            } else {
                plain.add(request);
            }
        }
        Outbox.Owner.super.encode(releases.merge(plain), batch);
    }

    /** Sends a call again only when Redis has said that it did not run it. */
    @Override
    public void answered(Request request, @Nullable List<Object> reply, @Nullable Throwable failure) {
        if (failure == null) {
            request.reply.complete(reply);
        } else if (failure instanceof NotSentException) {
            request.fail(failure);
        } else if (!(failure instanceof ErrorReply)) {
            request.fail(new RedisConnectionFailureException("No answer from " + address, failure));
        } else if (!resend(request, String.valueOf(failure.getMessage()))) {
            if (Errors.mentions(failure, "READONLY")) {
                renewSockets();
            } else if (Errors.mentions(failure, "CLUSTERDOWN")) {
                clusterDownAt = System.nanoTime();
            }
            request.fail(failure);
        }
    }

    private boolean resend(Request request, String error) {
        if (!request.mayResend()) {
            return false;
        }
        if (!error.startsWith("NOSCRIPT")) {
            return router.redirect(request, error, address);
        }
        request.byText = true;
        add(request);
        return true;
    }

    private boolean awaitsReplicas(Request request) {
        return request.call.isAcknowledged() && needsAcknowledgement();
    }

    /** A new connection looks the host name up again, which is how managed servers fail over. */
    private void renewSockets() {
        commands.pool.renew();
        acknowledger.renew();
        reconnects.incrementAndGet();
    }

    /**
     * The pings distinguish a server that refuses {@code INFO}, with any message, from one that cannot run any command
     * now. A head count goes first, because Redis may count only replicas that had caught up by the command before it.
     */
    private Command[] askForInfo(boolean full) {
        Command info = full ? Command.of("INFO") : Command.of("INFO", "replication");
        return acknowledger.wantsHeadCount(full)
                ? new Command[] {Command.waitFor(0, 0), new Command("PING"), info, new Command("PING")}
                : new Command[] {new Command("PING"), info, new Command("PING")};
    }

    /** Returns why the server must not hold locks, or null. Throws if it could do nothing. */
    private @Nullable String learn(List<Command> answers, boolean full) {
        int infoAt = answers.size() - 2;
        ServerInfo info = ServerInfo.REFUSED;
        if (answers.get(infoAt).succeeded()) {
            info = new ServerInfo(answers.get(infoAt).words().get(0));
        } else {
            answers.get(infoAt - 1).reply().join();
            answers.get(infoAt + 1).reply().join();
            context.warnings().infoRefused();
        }
        // An unknown client may have let a replica answer.
        if (info.isReplica() && context.driver().keepsBatchesTogether()) {
            return "The server is a read-only replica";
        }
        if (!succession.admits(info, System.nanoTime())) {
            return Succession.REPLACED;
        }
        if (full || info.isRefused()) {
            fullInfo = info;
            fullInfoAt = System.nanoTime();
            context.warnings().checkEviction(info);
            releases.allow(info.isStandalone() && context.driver().keepsBatchesTogether());
        }
        acknowledger.learn(info, infoAt > 1 ? answers.get(0) : null);
        return null;
    }
}
