package io.github.redislock.internal.link.blocking;

import io.github.redislock.internal.link.Call;
import java.util.concurrent.CompletableFuture;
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

    void fail(Throwable failure) {
        reply.completeExceptionally(failure);
    }
}
