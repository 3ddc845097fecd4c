package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.Replicas;
import io.github.redislock.internal.link.ServerInfo;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** One primary: its connections, and what a heartbeat has learnt about its replicas. */
final class Node {
    final Address address;
    private final Client client;
    private final Replicas replicas;
    private final Wire commands;
    private final Merger merger;
    private final Acknowledger acknowledger;
    private final AtomicBoolean beating = new AtomicBoolean();

    private volatile long confirmedAt = System.nanoTime();
    private volatile boolean infoRefused;
    private volatile boolean waitRefused;
    private volatile boolean suspect;

    Node(Client client, Address address, boolean failsOver) {
        this.client = client;
        this.address = address;
        this.replicas =
                new Replicas(client.firstContact, failsOver ? time -> confirmedAt - time >= 0 : Replicas::hasPassed);
        this.commands = new Wire(client, address, client.commandTimeout, client::connect, this::greet);
        this.merger = new Merger(client);
        this.acknowledger = new Acknowledger(client, this);
    }

    CompletableFuture<Boolean> setIfAbsent(byte[] key, byte[] value, Duration ttl, boolean mayBlock, boolean asking) {
        Session ready = mayBlock && !asking ? commands.ready() : null;
        if (ready != null) {
            return ready.template().setIfAbsent(key, value, ttl);
        }
        CommandArgs<byte[], byte[]> args =
                Session.args().add(key).add(value).add("NX").add("PX").add(ttl.toMillis());
        return commands.use(session -> asking
                        ? session.askingFirst(() -> session.send(CommandType.SET, args))
                        : session.send(CommandType.SET, args))
                .thenApply(reply -> !reply.isEmpty() && reply.get(0) != null);
    }

    CompletableFuture<List<Object>> eval(Call call, boolean byText, boolean asking) {
        return commands.use(session -> asking
                ? session.askingFirst(() -> session.eval(call, byText))
                : byText ? session.eval(call, true) : merger.eval(session, call));
    }

    CompletableFuture<List<Object>> evalAcknowledged(Call call, boolean byText, boolean asking) {
        if (isUnknown()) {
            return commands.use(session -> evalAcknowledged(call, byText, asking));
        }
        return required() == 0 ? eval(call, byText, asking) : acknowledger.eval(call, byText, asking);
    }

    <T> CompletableFuture<T> use(Function<Session, CompletableFuture<T>> command) {
        return commands.use(command);
    }

    boolean isUnknown() {
        return replicas.isUnknown();
    }

    private CompletableFuture<List<Object>> send(CommandType type, CommandArgs<byte[], byte[]> args) {
        return commands.use(session -> session.send(type, args));
    }

    /** How many replicas must acknowledge a write. */
    int required() {
        return client.settings.replicaAck().required(waitRefused ? 0 : replicas.assumed());
    }

    /** The server has refused {@code WAIT}. Returns whether locks may go on without it, which a count does not allow. */
    boolean doWithoutWait() {
        waitRefused = true;
        if (required() > 0) {
            return false;
        }
        client.warnings.waitRefused();
        return true;
    }

    /** Those who decide failovers have just named this node as the primary. */
    void confirmed() {
        confirmedAt = System.nanoTime();
    }

    boolean awaitsConfirmation() {
        return replicas.isInDoubt();
    }

    /** Whether the last sign was that this is not a working primary. */
    boolean isSuspect() {
        return suspect;
    }

    void failed(Throwable failure) {
        if (Errors.mentions(failure, "READONLY")) {
            // A new connection looks the host name up again, which is how managed servers fail over.
            commands.retire();
            acknowledger.retire();
            suspect = true;
        } else if (!(failure instanceof RedisCommandExecutionException) || Errors.mentions(failure, "CLUSTERDOWN")) {
            suspect = true;
        }
    }

    /** Counts the replicas, and gives a half-open socket something to fail on. */
    void beat() {
        if (beating.compareAndSet(false, true)) {
            Futures.when(refresh(), (done, failure) -> {
                beating.set(false);
                if (failure != null) {
                    failed(failure);
                }
            });
        }
    }

    CompletableFuture<?> refresh() {
        return infoRefused
                ? send(CommandType.PING, Session.args()).thenRun(() -> suspect = false)
                : send(CommandType.INFO, Session.args().add("replication")).thenAccept(reply -> learn(info(reply)));
    }

    void close() {
        commands.close();
        acknowledger.close();
    }

    private CompletableFuture<?> greet(Session session) {
        return session.send(CommandType.INFO, Session.args()).handle((reply, failure) -> {
            if (failure != null
                    && (!(failure instanceof RedisCommandExecutionException)
                            || Errors.mentions(failure, "BUSY")
                            || Errors.mentions(failure, "NOAUTH"))) {
                throw new CompletionException(failure);
            }
            infoRefused = failure != null;
            ServerInfo info = infoRefused ? ServerInfo.UNKNOWN : info(reply);
            if (infoRefused) {
                client.warnings.infoRefused();
            }
            client.warnings.checkEviction(info);
            merger.allow(info.isStandalone());
            learn(info);
            return info;
        });
    }

    private void learn(ServerInfo info) {
        replicas.learn(info);
        suspect = info.isReplica();
    }

    private static ServerInfo info(List<Object> reply) {
        return new ServerInfo(Session.text(reply.get(0)));
    }
}
