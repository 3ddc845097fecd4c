package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisException;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Sends scripts in batches, each followed by one {@code WAIT}. That blocks its connection and covers only that socket's
 * writes, so batches have a connection of their own, and fail as a whole with it.
 */
final class Acknowledger {
    /** Between slices the replicas are counted again, so that one that has left does not hold up the batch. */
    private static final long SLICE_MILLIS = 100;

    private final Client client;
    private final Node node;
    private final Wire wire;
    private List<Pending> next = new ArrayList<>();
    private boolean sending;

    Acknowledger(Client client, Node node) {
        this.client = client;
        this.node = node;
        // Redis looks at a blocked client's timeout only ten times a second.
        this.wire = Wire.plain(
                client, node.address, client.commandTimeout + TimeUnit.MILLISECONDS.toNanos(4 * SLICE_MILLIS));
    }

    CompletableFuture<List<Object>> eval(Call call, boolean byText, boolean asking) {
        Pending added = new Pending(call, byText, asking, new CompletableFuture<>());
        synchronized (this) {
            next.add(added);
            if (sending) {
                return added.reply();
            }
            sending = true;
        }
        sendNext();
        return added.reply();
    }

    void retire() {
        wire.retire();
    }

    void close() {
        wire.close();
    }

    private void sendNext() {
        List<Pending> batch;
        synchronized (this) {
            batch = next;
            next = new ArrayList<>();
            sending = !batch.isEmpty();
        }
        if (batch.isEmpty()) {
            return;
        }
        // On the event loop, so that an ASKING and its script stay together, and the batch goes out in one write.
        CompletableFuture<?> sent = wire.use(session -> session.onEventLoop(() -> send(session, batch)));
        Futures.when(sent, (done, failure) -> {
            if (failure != null) {
                batch.forEach(pending -> pending.reply().completeExceptionally(failure));
            }
            sendNext();
        });
    }

    private CompletableFuture<Void> send(Session session, List<Pending> batch) {
        List<CompletableFuture<List<Object>>> replies = new ArrayList<>(batch.size());
        for (Pending pending : batch) {
            if (pending.asking()) {
                session.asking();
            }
            CompletableFuture<List<Object>> reply = session.eval(pending.call(), pending.byText());
            Futures.when(reply, (value, failure) -> {
                if (failure != null) {
                    pending.reply().completeExceptionally(failure);
                }
            });
            replies.add(reply);
        }
        return awaitReplicas(session, System.nanoTime() + client.commandTimeout / 2)
                .thenRun(() -> {
                    for (int i = 0; i < replies.size(); i++) {
                        Futures.relay(replies.get(i), batch.get(i).reply());
                    }
                });
    }

    private CompletableFuture<Boolean> awaitReplicas(Session session, long giveUpAt) {
        int required = node.required();
        return session.send(CommandType.WAIT, Session.args().add(required).add(SLICE_MILLIS))
                .thenApply(reply -> (Long) reply.get(0))
                .exceptionallyCompose(failure -> Errors.isRefusal(failure) && node.doWithoutWait()
                        ? CompletableFuture.completedFuture(Long.MAX_VALUE)
                        : CompletableFuture.failedFuture(failure))
                .thenCompose(acknowledged -> {
                    if (acknowledged >= required) {
                        return CompletableFuture.completedFuture(true);
                    }
                    if (System.nanoTime() - giveUpAt >= 0) {
                        throw new RedisException(acknowledged + " of " + required + " replicas of " + node.address
                                + " acknowledged the lock; see redis-lock.replica-ack");
                    }
                    return node.refresh().thenCompose(counted -> awaitReplicas(session, giveUpAt));
                });
    }

    private record Pending(Call call, boolean byText, boolean asking, CompletableFuture<List<Object>> reply) {}
}
