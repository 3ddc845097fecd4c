package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Merges the calls that arrive while the event loop is busy into one script, where they allow it. Starting a script costs
 * Redis more than the commands in it. A call that arrives alone is not held back.
 */
final class Merger {
    private static final int MOST_CALLS = 128;

    private final Client client;
    private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile boolean allowed;

    Merger(Client client) {
        this.client = client;
    }

    /** Merging needs a server that takes unrelated keys in one script. */
    void allow(boolean allow) {
        allowed = allow;
    }

    CompletableFuture<List<Object>> eval(Session session, Call call) {
        if (!allowed || call.bulk() == null) {
            return session.eval(call, false);
        }
        Pending added = new Pending(call, new CompletableFuture<>());
        pending.add(added);
        if (scheduled.compareAndSet(false, true)) {
            client.onEventLoop(() -> flush(session));
        }
        return added.reply();
    }

    private void flush(Session session) {
        scheduled.set(false);
        List<Pending> batch = new ArrayList<>();
        for (Pending next = pending.poll(); next != null; next = pending.poll()) {
            batch.add(next);
            if (batch.size() == MOST_CALLS) {
                send(session, batch);
                batch = new ArrayList<>();
            }
        }
        if (batch.size() > 1) {
            send(session, batch);
        } else {
            batch.forEach(alone -> alone.send(session));
        }
    }

    private void send(Session session, List<Pending> batch) {
        byte[][] keys = new byte[2 * batch.size()][];
        byte[][] args = new byte[batch.size()][];
        for (int i = 0; i < args.length; i++) {
            Call call = batch.get(i).call();
            System.arraycopy(call.keys(), 0, keys, 2 * i, 2);
            args[i] = call.args()[0];
        }
        Call merged = new Call(Objects.requireNonNull(batch.get(0).call().bulk()), keys, args);
        CompletableFuture<List<Object>> reply = session.eval(merged, false)
                .exceptionallyCompose(failure -> Errors.mentions(failure, "NOSCRIPT")
                        ? session.eval(merged, true)
                        : CompletableFuture.failedFuture(failure));
        Futures.when(reply, (answers, failure) -> {
            boolean refused = failure != null
                    && (Errors.isRefusal(failure)
                            || Errors.mentions(failure, "CROSSSLOT")
                            || Errors.mentions(failure, "bad lua script"));
            if (refused) {
                allowed = false;
            }
            for (int i = 0; i < args.length; i++) {
                if (refused || (answers != null && (Long) answers.get(i) < 0)) {
                    batch.get(i).send(session);
                } else {
                    Futures.complete(batch.get(i).reply(), answers == null ? null : answers.subList(i, i + 1), failure);
                }
            }
        });
    }

    private record Pending(Call call, CompletableFuture<List<Object>> reply) {
        void send(Session session) {
            Futures.relay(session.eval(call, false), reply);
        }
    }
}
