package io.github.redislock.internal.link.lettuce;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Sends each command to its primary, and again only when Redis has said that it did not run it. */
public final class LettuceLink implements Link {
    private static final int MOST_RESENDS = 6;
    private static final long CHECK_MILLIS = 250;
    private static final int CHECKS_BETWEEN_BEATS = 4;
    private static final Pattern REDIRECT = Pattern.compile("(MOVED|ASK) \\d+ (\\S*):(\\d+)");

    private final Client client;
    private final Topology topology;
    private volatile @Nullable Subscription subscription;
    private int checks;

    /** Takes a {@code LettuceConnectionFactory}, for its configuration only. */
    public LettuceLink(RedisConnectionFactory factory, RedisLockSettings settings) {
        TemplateCalls.preload();
        client = new Client((LettuceConnectionFactory) factory, settings);
        topology =
                client.servers instanceof RedisClusterConfiguration ? new Cluster(client) : new SinglePrimary(client);
        checkLater();
    }

    @Override
    public CompletableFuture<Boolean> setIfAbsent(byte[] key, byte[] value, Duration ttl, boolean mayBlock) {
        Thread caller = Thread.currentThread();
        AtomicBoolean first = new AtomicBoolean(mayBlock);
        // A second blocking try would get a second command timeout.
        return route(
                key,
                (node, byText, asking) -> node.setIfAbsent(
                        key,
                        value,
                        ttl,
                        first.getAndSet(false) && Thread.currentThread().equals(caller),
                        asking));
    }

    @Override
    public CompletableFuture<List<Object>> eval(Call call) {
        return route(call.keys()[0], (node, byText, asking) -> node.eval(call, byText, asking));
    }

    @Override
    public CompletableFuture<List<Object>> evalAcknowledged(Call call) {
        return route(call.keys()[0], (node, byText, asking) -> node.evalAcknowledged(call, byText, asking));
    }

    @Override
    public boolean needsAcknowledgement(byte[] key) {
        Node node = topology.known(key);
        return (node == null ? client.settings.replicaAck().required(1) : node.required()) > 0;
    }

    @Override
    public void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        Subscription created = new Subscription(client, topology, channel, onMessage, onSubscribed);
        subscription = created;
        Futures.when(topology.find(channel).thenRunAsync(created::check, client.chores), (done, failure) -> {});
    }

    @Override
    public void close() {
        client.close();
    }

    private <T> CompletableFuture<T> route(byte[] key, Command<T> command) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Node known = topology.known(key);
        if (known != null) {
            send(key, command, known, false, false, MOST_RESENDS, result);
            return result;
        }
        Futures.when(topology.find(key), (node, failure) -> {
            if (node == null) {
                result.completeExceptionally(failure);
            } else {
                send(key, command, node, false, false, MOST_RESENDS, result);
            }
        });
        return result;
    }

    private <T> void send(
            byte[] key,
            Command<T> command,
            Node node,
            boolean byText,
            boolean asking,
            int resends,
            CompletableFuture<T> result) {
        Futures.when(command.send(node, byText, asking), (reply, failure) -> {
            if (failure == null) {
                result.complete(reply);
                return;
            }
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
            String message = String.valueOf(cause.getMessage());
            Matcher redirect = REDIRECT.matcher(message);
            if (resends > 0 && message.startsWith("NOSCRIPT")) {
                send(key, command, node, true, asking, resends - 1, result);
            } else if (resends > 0 && redirect.lookingAt() && topology instanceof Cluster cluster) {
                boolean moved = redirect.group(1).equals("MOVED");
                Address target = new Address(
                        redirect.group(2).isEmpty() ? node.address.host() : redirect.group(2),
                        Integer.parseInt(redirect.group(3)));
                send(key, command, cluster.redirect(key, target, moved), byText, !moved, resends - 1, result);
            } else {
                node.failed(cause);
                result.completeExceptionally(failure);
            }
        });
    }

    private void checkLater() {
        Futures.when(client.later(TimeUnit.MILLISECONDS.toNanos(CHECK_MILLIS)), (due, shutDown) -> {
            if (shutDown != null) {
                return;
            }
            checkLater();
            topology.check();
            boolean beat = ++checks % CHECKS_BETWEEN_BEATS == 0;
            topology.primaries().stream()
                    .filter(node -> beat || node.isSuspect() || node.isUnknown())
                    .forEach(Node::beat);
            Subscription current = subscription;
            if (current != null) {
                current.check();
            }
        });
    }

    @FunctionalInterface
    private interface Command<T> {
        CompletableFuture<T> send(Node node, boolean byText, boolean asking);
    }
}
