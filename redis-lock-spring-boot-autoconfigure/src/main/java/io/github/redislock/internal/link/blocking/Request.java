package io.github.redislock.internal.link.blocking;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.NotSentException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A call on its way. It is in one lane at a time, and is not sent once its future is done. */
final class Request {
    final CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();
    final byte[] key;
    final Command command;
    final @Nullable Call call;
    final boolean acknowledged;

    /** Whether the server has said that it does not know the script. */
    boolean unknownScript;

    /** Whether it is on its way to a node that is importing its slot. */
    boolean asking;

    int redirects;

    private final AtomicReference<Fate> fate = new AtomicReference<>(Fate.UNSENT);

    Request(byte[] key, Command command) {
        this(key, command, null, false);
    }

    Request(Call call, boolean acknowledged) {
        this(call.keys()[0], Command.evalSha(call), call, acknowledged);
    }

    private Request(byte[] key, Command command, @Nullable Call call, boolean acknowledged) {
        this.key = key;
        this.command = command;
        this.call = call;
        this.acknowledged = acknowledged;
    }

    /** False if it is too late to send it. */
    boolean beginSending() {
        fate.compareAndSet(Fate.UNSENT, Fate.SENT);
        return fate.get() == Fate.SENT;
    }

    void fail(Throwable failure) {
        fate.compareAndSet(Fate.UNSENT, Fate.NEVER_SENT);
        reply.completeExceptionally(
                fate.get() == Fate.SENT
                        ? failure
                        : new NotSentException(String.valueOf(failure.getMessage()), failure));
    }

    private enum Fate {
        UNSENT,
        SENT,
        NEVER_SENT
    }
}
