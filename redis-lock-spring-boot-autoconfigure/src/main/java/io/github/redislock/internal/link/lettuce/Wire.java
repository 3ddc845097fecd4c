package io.github.redislock.internal.link.lettuce;

import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.NotSentException;
import io.github.redislock.internal.time.Futures;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A way to one server that opens a new {@link Session} whenever the last has closed or gone silent.
 *
 * <p>After half the timeout a silent session is retired: new commands get a new socket, which cures a half-open one in
 * time for a renewal, while a slow server can still answer on the old. After the whole timeout it is closed.
 */
final class Wire {
    private static final long RECONNECT_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PERIOD = TimeUnit.MILLISECONDS.toNanos(125);

    private final Client client;
    private final Address address;
    private final Function<Address, CompletionStage<? extends StatefulRedisConnection<byte[], byte[]>>> connector;
    private final Function<Session, CompletableFuture<?>> greeting;
    private final long timeout;

    private volatile @Nullable Session current;
    private CompletableFuture<Session> opening = CompletableFuture.failedFuture(new CancellationException());
    private long lastAttempt = System.nanoTime() - RECONNECT_PAUSE;
    private volatile boolean closed;

    /** {@code greeting} runs on each new session before anything else does. */
    Wire(
            Client client,
            Address address,
            long timeout,
            Function<Address, CompletionStage<? extends StatefulRedisConnection<byte[], byte[]>>> connector,
            Function<Session, CompletableFuture<?>> greeting) {
        this.client = client;
        this.address = address;
        this.timeout = timeout;
        this.connector = connector;
        this.greeting = greeting;
    }

    static Wire plain(Client client, Address address, long timeout) {
        return new Wire(client, address, timeout, client::connect, Wire::noGreeting);
    }

    /** Connects for one command. */
    static <T> CompletableFuture<T> once(
            Client client, Address address, Function<Session, CompletableFuture<T>> command) {
        Wire wire = plain(client, address, client.commandTimeout);
        return wire.use(command).whenComplete((reply, failure) -> wire.close());
    }

    static CompletableFuture<?> noGreeting(Session session) {
        return CompletableFuture.completedFuture(session);
    }

    /** The session, if one is ready. */
    @Nullable
    Session ready() {
        Session session = current;
        return session != null && session.connection.isOpen() ? session : null;
    }

    <T> CompletableFuture<T> use(Function<Session, CompletableFuture<T>> command) {
        Session session = ready();
        return session != null
                ? command.apply(session)
                : open().exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                                new NotSentException("No connection to " + address, Errors.unwrap(failure))))
                        .thenCompose(command);
    }

    /** The next command gets a new socket. The old one closes when it has had its answers. */
    void retire() {
        current = null;
    }

    void close() {
        closed = true;
        retire();
    }

    private synchronized CompletableFuture<Session> open() {
        Session session = ready();
        if (session != null) {
            return CompletableFuture.completedFuture(session);
        }
        if (closed) {
            return CompletableFuture.failedFuture(new RedisConnectionException(address + " is no longer in use"));
        }
        if (opening.isDone()) {
            long now = System.nanoTime();
            lastAttempt = now + Math.max(0, lastAttempt + RECONNECT_PAUSE - now);
            // Async, as the pause may be over before the next stage is attached.
            opening = client.later(lastAttempt - now)
                    .thenComposeAsync(due -> connector.apply(address), client.chores)
                    .thenCompose(this::greet);
        }
        return opening;
    }

    private CompletableFuture<Session> greet(StatefulRedisConnection<byte[], byte[]> connection) {
        Session session = new Session(client, address, connection);
        CompletableFuture<Session> greeted = greeting.apply(session).thenApply(done -> current = session);
        watch(session, greeted);
        return greeted;
    }

    private void watch(Session session, CompletableFuture<Session> greeted) {
        long period = Math.min(timeout / 8, LONGEST_PERIOD);
        Futures.when(client.later(period), (due, shutDown) -> {
            long silence = session.silence(period);
            boolean retired = closed || (greeted.isDone() && current != session);
            if (shutDown != null
                    || silence >= timeout
                    || !session.connection.isOpen()
                    || (retired && session.isIdle())) {
                session.close(silence >= timeout);
                return;
            }
            if (silence >= timeout / 2 && current == session) {
                retire();
            }
            watch(session, greeted);
        });
    }
}
