package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.ErrorReply;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Commands of the link's own that go together on one socket, ahead of all calls. */
final class Question extends Backlog.Item {

    final List<Command> commands;
    /** Completes when each command has a reply, which may be an error. Fails if the socket does. */
    final CompletableFuture<List<Command>> answered = new CompletableFuture<>();

    Question(Command... commands) {
        this.commands = List.of(commands);
        Futures.when(commands[commands.length - 1].reply(), (value, failure) -> {
            boolean replied = failure == null || failure instanceof ErrorReply;
            Futures.complete(answered, this.commands, replied ? null : failure);
        });
    }

    @Override
    boolean isUrgent() {
        return true;
    }

    @Override
    void fail(Throwable failure) {
        answered.completeExceptionally(failure);
    }
}
