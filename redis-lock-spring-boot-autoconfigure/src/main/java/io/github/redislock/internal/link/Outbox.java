package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls and questions over the sockets of one pool, in batches or through the template.
 *
 * <p>A <em>shared</em> socket takes more commands while replies are outstanding. Any other socket carries one batch at
 * a time. The number of commands on a socket is limited, so that the waiting ones can still be overtaken or dropped.
 *
 * <p>The pool's monitor guards all state.
 */
final class Outbox {

    /** At 400 commands a second, a renewal waits 0.6 s behind these and their releases. */
    private static final int MOST_ORDINARY_ON_SOCKET = 128;

    private static final int MOST_ON_SOCKET = 1024;
    /** Room on a shared socket is noticed when a batch ends, so its batches are short. */
    private static final int LONGEST_SHARED_BATCH = 64;

    private static final int MOST_TEMPLATE_THREADS = 64;

    final SocketPool pool;

    private final LinkContext context;
    private final Purpose purpose;
    private final Owner owner;
    private final boolean shared;

    private final Backlog<Question> questions = new Backlog<>();
    private final Backlog<Request> batched = new Backlog<>();
    private final Backlog<Request> templateCalls = new Backlog<>();
    private int templateThreads;
    private boolean batchScheduled;

    Outbox(LinkContext context, Address address, Purpose purpose, Owner owner) {
        this.context = context;
        this.purpose = purpose;
        this.owner = owner;
        this.shared = purpose != Purpose.ACKNOWLEDGEMENTS && context.driver().multiplexes();
        var demand = new SocketPool.Demand(
                shared ? 1 : context.driver().mostSockets(),
                List.of(questions, batched, templateCalls),
                this::dispatch);
        this.pool = new SocketPool(context, address, purpose, owner, demand);
    }

    CompletableFuture<List<Command>> ask(Command... commands) {
        Question question = new Question(commands);
        pool.enqueue(questions, question);
        return question.answered;
    }

    void addToBatch(Request request) {
        pool.enqueue(batched, request);
    }

    void addTemplateCall(Request request) {
        pool.enqueue(templateCalls, request);
    }

    /** Makes the call through the template on this thread, if a socket has room now. */
    boolean tryTemplateCall(Request request) {
        Runnable call;
        synchronized (pool) {
            WatchedSocket socket = pool.find(!shared);
            if (socket == null || socket.owedCount() >= MOST_ORDINARY_ON_SOCKET || (!shared && !batched.isEmpty())) {
                return false;
            }
            call = templateCall(socket, request);
        }
        call.run();
        return true;
    }

    /** Hands what waits to threads that will send it. Returns whether another socket would help. */
    private boolean dispatch() {
        boolean lacksSocket = false;
        if (!batchScheduled && !(questions.isEmpty() && batched.isEmpty())) {
            WatchedSocket socket = pool.find(!shared);
            int room = !questions.isEmpty() || batched.hasUrgent() ? MOST_ON_SOCKET : MOST_ORDINARY_ON_SOCKET;
            if (socket != null && socket.owedCount() < room) {
                batchScheduled = true;
                socket.reserved = true;
                pool.schedule(socket, () -> sendBatch(socket));
            }
            // Other batches are better off waiting, and sharing a write. A WAIT would cost each its round trip.
            lacksSocket = socket == null && purpose == Purpose.ACKNOWLEDGEMENTS;
        }
        while (!templateCalls.isEmpty() && templateThreads < MOST_TEMPLATE_THREADS) {
            WatchedSocket socket = pool.find(!shared);
            if (socket == null) {
                return true;
            }
            context.threads()
                    .execute(templateCall(socket, templateCalls.take(1, 1).get(0)));
        }
        return lacksSocket;
    }

    /** Takes its batch at the last moment, so that all that has arrived meanwhile shares one write. */
    private void sendBatch(WatchedSocket socket) {
        List<Command> commands = new ArrayList<>();
        List<Request> requests = List.of();
        synchronized (pool) {
            if (socket.isUsable()) {
                questions.removeAll().forEach(question -> commands.addAll(question.commands));
                int room = MOST_ON_SOCKET - socket.owedCount();
                requests = batched.take(
                        shared ? Math.min(room, LONGEST_SHARED_BATCH) : room,
                        MOST_ORDINARY_ON_SOCKET - socket.owedCount());
            }
        }
        if (!requests.isEmpty()) {
            requests.removeIf(request -> !request.isWanted());
            owner.encode(requests, commands);
        }
        boolean closed;
        synchronized (pool) {
            batchScheduled = false;
            socket.reserved = false;
            closed = socket.state == WatchedSocket.State.CLOSED;
            socket.expect(commands, true);
            pool.wake();
        }
        if (closed) {
            commands.forEach(command -> command.complete(null, pool.noLongerInUse()));
        } else if (!commands.isEmpty()) {
            pool.write(socket, commands);
        }
    }

    /** Gives the request its place on the socket, and returns the call for some thread to make. */
    private Runnable templateCall(WatchedSocket socket, Request request) {
        Command standIn = new Command("a template call");
        socket.expect(List.of(standIn), true);
        templateThreads++;
        Futures.when(standIn.reply(), (value, failure) -> owner.answered(request, value, failure));
        return () -> {
            Object reply = null;
            Throwable failure = null;
            try {
                if (!shared) {
                    synchronized (pool) {
                        socket.borrower = Thread.currentThread();
                    }
                }
                if (request.isWanted()) {
                    reply = request.runOn(socket.templateFor(request.call));
                } else {
                    failure = new CancellationException();
                }
            } catch (RuntimeException | LinkageError e) {
                failure = context.driver().translate(e);
            }
            Futures.when(standIn.reply(), (value, error) -> endTemplateCall(socket));
            standIn.complete(reply, failure);
        };
    }

    private void endTemplateCall(WatchedSocket socket) {
        synchronized (pool) {
            templateThreads--;
            socket.borrower = null;
            pool.settle(socket);
        }
    }

    /** What the calls are sent for. */
    interface Owner extends SocketPool.Owner {

        /** Adds the commands for these requests to a batch. */
        default void encode(List<Request> requests, List<Command> batch) {
            requests.forEach(request -> request.writeTo(batch, (reply, failure) -> answered(request, reply, failure)));
        }

        default void answered(Request request, @Nullable List<Object> reply, @Nullable Throwable failure) {
            Futures.complete(request.reply, reply, failure);
        }
    }
}
