package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A call on its way. It is in one place at a time: in a backlog, or on a socket. */
final class Request extends Backlog.Item {

    private static final int MOST_RESENDS = 6;
    private static final byte[] NX = Command.bytes("NX");
    private static final byte[] PX = Command.bytes("PX");

    final Call call;
    final CompletableFuture<List<Object>> reply = new CompletableFuture<>();

    /** The server has said that it does not know the script's digest. */
    boolean byText;
    /** It is on its way to a node that is importing its slot. */
    boolean asking;
    /** It has been sent before, and Redis said that it did not run. */
    private int resends;

    Request(Call call) {
        this.call = call;
    }

    byte[] key() {
        return call.keys()[0];
    }

    boolean isFirstTry() {
        return resends == 0;
    }

    boolean mayResend() {
        return ++resends <= MOST_RESENDS;
    }

    /** Fails the request if its caller has gone. */
    boolean isWanted() {
        if (!reply.isDone() && !call.isWanted()) {
            fail(new NotSentException("The call is no longer wanted", null));
        }
        return !reply.isDone();
    }

    /** Adds the request's commands to a batch. */
    void writeTo(List<Command> batch, Futures.Listener<List<Object>> onReply) {
        if (asking) {
            batch.add(new Command("ASKING"));
        }
        Command command = call.isSet()
                ? new Command(
                        "SET",
                        key(),
                        call.args()[0],
                        NX,
                        PX,
                        Command.bytes(call.ttl().toMillis()))
                : script();
        Futures.when(
                command.reply(),
                (value, failure) -> onReply.completed(
                        value != null && call.isSet() ? outcomeOfSet(!value.isEmpty()) : value, failure));
        batch.add(command);
    }

    /** Makes the call on this thread. */
    Object runOn(RedisTemplateCalls template) {
        return call.isSet()
                ? outcomeOfSet(template.setIfAbsent(key(), call.args()[0], call.ttl()))
                : template.execute(call.script().source(), call.keys(), call.args());
    }

    @Override
    boolean isUrgent() {
        return call.isUrgent();
    }

    @Override
    void fail(Throwable failure) {
        reply.completeExceptionally(failure);
    }

    private Command script() {
        byte[][] keys = call.keys();
        byte[][] words = new byte[2 + keys.length + call.args().length][];
        words[0] = Command.bytes(byText ? call.script().text() : call.script().sha1());
        words[1] = Command.bytes(keys.length);
        System.arraycopy(keys, 0, words, 2, keys.length);
        System.arraycopy(call.args(), 0, words, 2 + keys.length, call.args().length);
        return new Command(byText ? "EVAL" : "EVALSHA", words);
    }

    private static List<Object> outcomeOfSet(boolean set) {
        return List.of(set ? 1L : 0L);
    }
}
