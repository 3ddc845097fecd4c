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
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps working sockets to one server for one purpose. It opens and greets them as they are needed, and has them
 * watched. What waits for a socket fails if none can be had.
 *
 * <p>This object's monitor guards all state. It is never held while a command is sent or a future completes.
 */
final class SocketPool {

    private final LinkContext context;
    private final Address address;
    private final Purpose purpose;
    private final Owner owner;
    private final Demand demand;
    private final Sockets sockets;
    private final Connector connector;
    private boolean retired;

    SocketPool(LinkContext context, Address address, Purpose purpose, Owner owner, Demand demand) {
        this.context = context;
        this.address = address;
        this.purpose = purpose;
        this.owner = owner;
        this.demand = demand;
        this.sockets = new Sockets(address);
        this.connector = new Connector(context.timeout());
        context.pools().add(this);
    }

    synchronized boolean isReady() {
        return sockets.usable() > 0;
    }

    /** Whether the server has stopped answering, or cannot be reached. */
    synchronized boolean isTroubled() {
        return sockets.usable() == 0 && (sockets.hasSilent() || connector.isFailing());
    }

    /** Lets what waits use the sockets, and opens one if one is lacking. */
    synchronized void wake() {
        if (retired) {
            return;
        }
        boolean lacksSocket = demand.dispatch().getAsBoolean();
        int usable = sockets.usable();
        boolean wanted =
                usable == 0 ? hasWaiting() || owner.needsSocket() : lacksSocket && usable < demand.mostSockets();
        if (wanted && connector.tryBegin(usable == 0 && hasWaiting())) {
            context.threads().execute(this::connect);
        }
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
            verdicts = sockets.watch(period, owner.needsSocket() ? 1 : 0, demand.mostSockets());
            boolean stuck = sockets.usable() == 0;
            demand.backlogs().forEach(backlog -> expired.addAll(backlog.removeOlderThan(context.timeout(), stuck)));
            cause = connector.failure();
            wake();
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

    <T extends Backlog.Item> void enqueue(Backlog<T> backlog, T item) {
        NotSentException refusal;
        synchronized (this) {
            refusal = retired ? noLongerInUse() : backlog.add(item) ? null : Backlog.overload(address);
            wake();
        }
        if (refusal != null) {
            item.fail(refusal);
        }
    }

    /** A usable socket, if there is one. The caller holds the monitor. */
    @Nullable
    WatchedSocket find(boolean mustBeIdle) {
        return sockets.find(mustBeIdle);
    }

    void write(WatchedSocket socket, List<Command> commands) {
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

    synchronized void settle(WatchedSocket socket) {
        socket.settle();
        wake();
    }

    /** Runs a task that writes, on a thread that may do so. The caller holds the monitor. */
    void schedule(WatchedSocket socket, Runnable task) {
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
            wake();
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
        // A blocking client never returns from SUBSCRIBE, so that needs a thread of its own. Other greetings are
        // written
        // here, so that one that hangs still counts as an attempt to connect.
        Executor writer = purpose == Purpose.SUBSCRIPTION ? context.threads() : Runnable::run;
        writer.execute(() -> write(socket, question.commands));
        question.answered.join();
    }

    private boolean hasWaiting() {
        for (Backlog<?> backlog : demand.backlogs()) {
            if (!backlog.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private void failWaiting(NotSentException failure) {
        List<Backlog.Item> waiting = new ArrayList<>();
        synchronized (this) {
            demand.backlogs().forEach(backlog -> waiting.addAll(backlog.removeAll()));
        }
        waiting.forEach(item -> item.fail(failure));
    }

    NotSentException noLongerInUse() {
        return new NotSentException("The connection to " + address + " is no longer in use", null);
    }

    /**
     * What waits for the sockets.
     *
     * @param dispatch hands waiting items to sockets, under the pool's monitor, and returns whether another would help
     */
    record Demand(int mostSockets, List<Backlog<?>> backlogs, BooleanSupplier dispatch) {

        /** One socket, on which nothing is sent after the greeting. */
        static final Demand NONE = new Demand(1, List.of(), () -> false);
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
    }
}
