package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.CommandSocket;
import io.github.redislock.internal.link.driver.Driver;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.link.driver.RedisSocket;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sockets to one server for one purpose, and the calls that wait for them.
 *
 * <p>A <em>shared</em> socket takes more commands while replies are outstanding. Any other socket carries one batch at
 * a time, and the pool opens more of those as needed. The number of commands on a socket is limited, so that the
 * waiting ones can still be overtaken or dropped.
 *
 * <p>This object's monitor guards all state. It is never held while a command is sent or a future completes.
 */
final class SocketPool {

    /** At 400 commands a second, a renewal waits 0.6 s behind these and their releases. */
    private static final int MOST_ORDINARY_ON_SOCKET = 128;

    private static final int MOST_ON_SOCKET = 1024;
    /** Room on a shared socket is noticed when a batch ends, so its batches are short. */
    private static final int LONGEST_SHARED_BATCH = 64;

    private static final int MOST_TEMPLATE_THREADS = 64;

    private final LinkContext context;
    private final Address address;
    private final Purpose purpose;
    private final Owner owner;
    private final boolean shared;
    private final int mostSockets;

    private final Sockets sockets;
    private final Connector connector;
    private final Backlog<Question> questions = new Backlog<>();
    private final Backlog<Request> batched = new Backlog<>();
    private final Backlog<Request> templateCalls = new Backlog<>();
    private final List<Backlog<?>> backlogs = List.of(questions, batched, templateCalls);
    private int templateThreads;
    private boolean batchScheduled;
    private boolean retired;

    SocketPool(LinkContext context, Address address, Purpose purpose, Owner owner) {
        this.context = context;
        this.address = address;
        this.purpose = purpose;
        this.owner = owner;
        this.shared = purpose != Purpose.ACKNOWLEDGEMENTS && context.driver().multiplexes();
        this.mostSockets =
                shared || purpose == Purpose.SUBSCRIPTION ? 1 : context.driver().mostSockets();
        this.sockets = new Sockets(address);
        this.connector = new Connector(context.timeout());
        context.pools().add(this);
    }

    CompletableFuture<List<Command>> ask(Command... commands) {
        Question question = new Question(commands);
        enqueue(questions, question);
        return question.answered;
    }

    void addToBatch(Request request) {
        enqueue(batched, request);
    }

    void addTemplateCall(Request request) {
        enqueue(templateCalls, request);
    }

    /** Makes the call through the template on this thread, if a socket has room now. */
    boolean tryTemplateCall(Request request) {
        Runnable call;
        synchronized (this) {
            WatchedSocket socket = sockets.find(!shared);
            if (socket == null || socket.owedCount() >= MOST_ORDINARY_ON_SOCKET || (!shared && !batched.isEmpty())) {
                return false;
            }
            call = templateCall(socket, request);
        }
        call.run();
        return true;
    }

    synchronized boolean isReady() {
        return sockets.usable() > 0;
    }

    /** Whether the server has stopped answering, or cannot be reached. */
    synchronized boolean isTroubled() {
        return sockets.usable() == 0 && (sockets.hasSilent() || connector.isFailing());
    }

    /** Opens a socket now if one is needed. */
    synchronized void wake() {
        dispatch();
    }

    /** Later commands get new sockets. */
    synchronized void renew() {
        sockets.retireReady();
    }

    /** Takes nothing more. The sockets close when they have had their replies. */
    void retire() {
        synchronized (this) {
            retired = true;
            sockets.retireReady();
        }
        failWaiting(noLongerInUse());
    }

    synchronized boolean retireIfUnused() {
        retired |= sockets.isEmpty() && !connector.isConnecting() && !hasWaiting();
        return retired;
    }

    void close() {
        retire();
        List<Sockets.Verdict> verdicts;
        synchronized (this) {
            verdicts = sockets.removeAll();
        }
        verdicts.forEach(verdict -> verdict.carryOut(Runnable::run));
    }

    /** Called once each period, on the timer thread. */
    void watch(long period) {
        List<Sockets.Verdict> verdicts;
        List<Backlog.Item> expired = new ArrayList<>();
        Throwable cause;
        synchronized (this) {
            verdicts = sockets.watch(period, owner.needsSocket() ? 1 : 0, mostSockets);
            boolean stuck = sockets.usable() == 0;
            backlogs.forEach(backlog -> expired.addAll(backlog.removeOlderThan(context.timeout(), stuck)));
            cause = connector.failure();
            dispatch();
            for (WatchedSocket socket : sockets.needingHeartbeat()) {
                List<Command> ping = List.of(new Command("PING"));
                socket.expect(ping, false);
                schedule(socket, () -> write(socket, ping));
            }
            if (retired && sockets.isEmpty() && !connector.isConnecting()) {
                context.pools().remove(this);
            }
        }
        verdicts.forEach(verdict -> verdict.carryOut(context.threads()));
        if (!expired.isEmpty()) {
            var failure = NotSentException.because("Nothing could be sent to " + address + " in time", cause);
            expired.forEach(item -> item.fail(failure));
        }
    }

    private <T extends Backlog.Item> void enqueue(Backlog<T> backlog, T item) {
        NotSentException refusal;
        synchronized (this) {
            refusal = retired ? noLongerInUse() : backlog.add(item) ? null : Backlog.overload(address);
            dispatch();
        }
        if (refusal != null) {
            item.fail(refusal);
        }
    }

    /** Hands what waits to threads that will send it, and opens a socket if one is lacking. */
    private void dispatch() {
        if (retired) {
            return;
        }
        boolean lacksSocket = false;
        if (!batchScheduled && !(questions.isEmpty() && batched.isEmpty())) {
            WatchedSocket socket = sockets.find(!shared);
            int room = !questions.isEmpty() || batched.hasUrgent() ? MOST_ON_SOCKET : MOST_ORDINARY_ON_SOCKET;
            if (socket != null && socket.owedCount() < room) {
                batchScheduled = true;
                socket.reserved = true;
                schedule(socket, () -> sendBatch(socket));
            }
            // Other batches are better off waiting, and sharing a write. A WAIT would cost each its round trip.
            lacksSocket = socket == null && purpose == Purpose.ACKNOWLEDGEMENTS;
        }
        while (!templateCalls.isEmpty() && templateThreads < MOST_TEMPLATE_THREADS) {
            WatchedSocket socket = sockets.find(!shared);
            if (socket == null) {
                lacksSocket = true;
                break;
            }
            context.threads()
                    .execute(templateCall(socket, templateCalls.take(1, 1).get(0)));
        }
        int usable = sockets.usable();
        boolean wanted = usable == 0 ? hasWaiting() || owner.needsSocket() : lacksSocket && usable < mostSockets;
        if (wanted && connector.tryBegin(usable == 0 && hasWaiting())) {
            context.threads().execute(this::connect);
        }
    }

    /** Takes its batch at the last moment, so that all that has arrived meanwhile shares one write. */
    private void sendBatch(WatchedSocket socket) {
        List<Command> commands = new ArrayList<>();
        List<Request> requests = List.of();
        synchronized (this) {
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
        synchronized (this) {
            batchScheduled = false;
            socket.reserved = false;
            closed = socket.state == WatchedSocket.State.CLOSED;
            socket.expect(commands, true);
            dispatch();
        }
        if (closed) {
            commands.forEach(command -> command.complete(null, noLongerInUse()));
        } else if (!commands.isEmpty()) {
            write(socket, commands);
        }
    }

    private void write(WatchedSocket socket, List<Command> commands) {
        Futures.when(commands.get(commands.size() - 1).reply(), (value, failure) -> settle(socket));
        try {
            socket.socket.send(commands);
        } catch (RuntimeException | LinkageError e) {
            synchronized (this) {
                socket.markBroken();
            }
            commands.forEach(command -> command.complete(null, e));
        }
    }

    private synchronized void settle(WatchedSocket socket) {
        socket.settle();
        dispatch();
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
                    lend(socket, Thread.currentThread());
                }
                if (request.isWanted()) {
                    reply = request.runOn(socket.template());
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

    private synchronized void lend(WatchedSocket socket, Thread borrower) {
        socket.borrower = borrower;
    }

    private synchronized void endTemplateCall(WatchedSocket socket) {
        templateThreads--;
        socket.borrower = null;
        settle(socket);
    }

    private void schedule(WatchedSocket socket, Runnable task) {
        Executor ioThread = socket.socket instanceof CommandSocket commands ? commands.ioThread() : null;
        try {
            (ioThread == null ? context.threads() : ioThread).execute(task);
        } catch (RejectedExecutionException shutDown) {
            socket.markBroken();
            context.threads().execute(task);
        }
    }

    private void connect() {
        WatchedSocket socket = null;
        Throwable failure = null;
        try {
            socket = adopt(owner.connect(context.driver(), address, purpose));
            WatchedSocket greeted = socket;
            owner.greet(question -> converse(greeted, question));
        } catch (Exception | LinkageError e) {
            failure = e instanceof ExecutionException || e instanceof CompletionException ? e.getCause() : e;
        }
        boolean hopeless;
        synchronized (this) {
            connector.ended(failure);
            if (socket != null && socket.state == WatchedSocket.State.GREETING) {
                socket.state = failure == null && !retired ? WatchedSocket.State.READY : WatchedSocket.State.RETIRED;
            }
            hopeless = failure != null && sockets.usable() == 0 && !sockets.hasSilent();
            dispatch();
        }
        if (hopeless) {
            failWaiting(NotSentException.because("No connection to " + address, failure));
        } else if (failure == null) {
            owner.connected();
        }
    }

    private WatchedSocket adopt(RedisSocket opened) {
        synchronized (this) {
            if (!retired) {
                WatchedSocket socket = new WatchedSocket(opened, context.timeout());
                sockets.add(socket);
                return socket;
            }
        }
        Sockets.Verdict.closeQuietly(opened);
        throw noLongerInUse();
    }

    /** Blocks until the socket has answered, or the watch has given it up. */
    private void converse(WatchedSocket socket, Question question) {
        synchronized (this) {
            if (socket.state == WatchedSocket.State.CLOSED) {
                throw noLongerInUse();
            }
            socket.expect(question.commands, true);
        }
        // A blocking client keeps the thread that subscribes. Any other stays counted as an attempt while it hangs.
        Executor writer = purpose == Purpose.SUBSCRIPTION ? context.threads() : Runnable::run;
        writer.execute(() -> write(socket, question.commands));
        question.answered.join();
    }

    private boolean hasWaiting() {
        return !(questions.isEmpty() && batched.isEmpty() && templateCalls.isEmpty());
    }

    private void failWaiting(NotSentException failure) {
        List<Backlog.Item> waiting = new ArrayList<>();
        synchronized (this) {
            backlogs.forEach(backlog -> waiting.addAll(backlog.removeAll()));
        }
        waiting.forEach(item -> item.fail(failure));
    }

    private NotSentException noLongerInUse() {
        return new NotSentException("The connection to " + address + " is no longer in use", null);
    }

    /** What a pool is for. */
    interface Owner {

        /** Whether to have a socket though nothing waits. Called under the pool's monitor, so it must take no lock. */
        boolean needsSocket();

        default RedisSocket connect(Driver driver, Address address, Purpose purpose) throws Exception {
            return driver.connect(address, purpose);
        }

        /**
         * Checks a new socket before any call uses it, and throws if the socket is not suitable.
         *
         * @param conversation sends a question, and blocks until it is answered
         */
        default void greet(Consumer<Question> conversation) {
            conversation.accept(new Question(new Command("PING")));
        }

        /** A new socket has been greeted, and is in use. */
        default void connected() {}

        /** Adds the commands for these requests to a batch. */
        default void encode(List<Request> requests, List<Command> batch) {
            requests.forEach(request -> request.writeTo(batch, (reply, failure) -> answered(request, reply, failure)));
        }

        default void answered(Request request, @Nullable List<Object> reply, @Nullable Throwable failure) {
            Futures.complete(request.reply, reply, failure);
        }
    }
}
