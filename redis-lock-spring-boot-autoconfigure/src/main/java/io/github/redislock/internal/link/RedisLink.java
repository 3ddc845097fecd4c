package io.github.redislock.internal.link;

import static java.util.Objects.requireNonNull;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.driver.Drivers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * The link to the Redis of a connection factory. It has no socket and no thread until it is started or given a call,
 * and none after it is stopped. Each time that it opens, it reads the factory's settings again.
 */
public final class RedisLink implements Link {

    private final RedisConnectionFactory factory;
    private final RedisLockSettings settings;
    private final Warnings warnings = new Warnings();
    private final Subscription subscription = new Subscription();

    private volatile @Nullable Router router;
    private State state = State.ACTIVE;

    public RedisLink(RedisConnectionFactory factory, RedisLockSettings settings) {
        this.factory = factory;
        this.settings = settings;
        Drivers.preload(factory);
    }

    /** Connects in the background, so that the first call does not pay for it. */
    public void start() {
        // A call may have opened the link while it was stopped, and the factory may have changed since.
        closeRouter(State.STOPPED, State.ACTIVE);
        open();
    }

    /** Closes all sockets and ends all threads. The next call opens the link again. */
    public void stop() {
        closeRouter(null, State.STOPPED);
    }

    public boolean isOpen() {
        return router != null;
    }

    @Override
    public CompletableFuture<List<Object>> send(Call call) {
        Request request = new Request(call);
        Router current = router;
        if (current == null) {
            current = open();
        }
        if (current == null) {
            request.fail(NotSentException.linkClosed());
        } else {
            current.send(request);
        }
        return request.reply;
    }

    @Override
    public boolean needsAcknowledgement(byte[] key) {
        Router current = router;
        Primary primary = current == null ? null : current.primaryOf(key);
        return primary == null ? settings.replicaAck().required(1) > 0 : primary.needsAcknowledgement();
    }

    @Override
    public boolean takesUnrelatedKeys() {
        Router current = router;
        return current != null && current.hasOnePrimary();
    }

    @Override
    public List<byte[]> spareKeyOnEachPrimary(String keyPrefix) {
        Router current = router;
        return current == null ? List.of() : current.spareKeyOnEachPrimary(keyPrefix);
    }

    @Override
    public void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        subscription.want(channel, onMessage, onSubscribed);
    }

    @Override
    public boolean isSubscribed() {
        return subscription.isEstablished();
    }

    @Override
    public void publishRefused() {
        warnings.channelRefused();
    }

    @Override
    public void close() {
        closeRouter(null, State.CLOSED);
    }

    private synchronized @Nullable Router open() {
        if (router == null && state != State.CLOSED) {
            router = new Router(factory, settings, warnings, subscription, this::replace);
        }
        return router;
    }

    private synchronized void replace(Router outdated) {
        if (router == outdated) {
            router = null;
            requireNonNull(open()).takeOverFrom(outdated);
        }
    }

    /** Does nothing unless the link is in the state {@code from}, if one is given. */
    private void closeRouter(@Nullable State from, State to) {
        Router old;
        synchronized (this) {
            if (state == State.CLOSED || (from != null && state != from)) {
                return;
            }
            state = to;
            old = router;
            router = null;
        }
        if (old != null) {
            old.close();
        }
    }

    private enum State {
        ACTIVE,
        STOPPED,
        CLOSED
    }
}
