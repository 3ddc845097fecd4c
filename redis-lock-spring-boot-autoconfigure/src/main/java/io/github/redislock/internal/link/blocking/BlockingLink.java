package io.github.redislock.internal.link.blocking;

import static java.util.Objects.requireNonNull;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.link.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.function.SingletonSupplier;

/** Puts futures and deadlines on a factory whose calls block, and sends each request to its primary. */
public final class BlockingLink implements Link {
    private static final Log log = LogFactory.getLog(BlockingLink.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration WHILE_SLOT_MOVES = Duration.ofMillis(20);
    private static final int PROMPT_REDIRECTS = 3;
    private static final byte[] NO_KEY = {};

    private final RedisConnectionFactory factory;
    private final Duration timeout;
    private final Workers workers = new Workers();
    private final Shard.Context context;
    // Finding the route blocks, so the first requests wait here.
    private final Lane unrouted;
    private final Object finding = new Object();
    private final Map<Object, Shard> shards = new ConcurrentHashMap<>();
    private final Set<Request> unanswered = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean refreshing = new AtomicBoolean();
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private volatile @Nullable Route route;
    private volatile @Nullable Subscriber subscriber;
    private volatile boolean closed;

    public BlockingLink(RedisConnectionFactory factory, RedisLockSettings settings) {
        this.factory = factory;
        this.timeout = settings.commandTimeout();
        Warnings warnings = new Warnings();
        Acknowledgement acknowledgement = new Acknowledgement(settings.replicaAck(), warnings);
        this.context = new Shard.Context(
                workers, timeout, acknowledgement, warnings, SingletonSupplier.of(System::nanoTime), new Steering());
        this.unrouted = new Lane(workers, timeout, this::findRoute);
        keepBeating();
    }

    @Override
    public CompletableFuture<Boolean> setIfAbsent(byte[] key, byte[] value, Duration ttl, boolean mayBlock) {
        // The caller's thread is never used, as no timeout could get it back from the client.
        Request request = new Request(key, Command.setIfAbsent(key, value, ttl));
        return submit(request, reply -> reply != null && !reply.equals(false));
    }

    @Override
    public CompletableFuture<List<Object>> eval(Call call) {
        return submit(new Request(call, false), BlockingLink::asList);
    }

    @Override
    public CompletableFuture<List<Object>> evalAcknowledged(Call call) {
        return submit(new Request(call, true), BlockingLink::asList);
    }

    @Override
    public boolean needsAcknowledgement(byte[] key) {
        Route known = route;
        Object primary = known == null ? null : known.primaryOf(key);
        Shard shard = primary == null ? null : shards.get(primary);
        return shard == null ? context.acknowledgement().required(1) > 0 : shard.needsAcknowledgement();
    }

    @Override
    public void subscribe(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        subscriber = new Subscriber(context, channel, onMessage, onSubscribed);
        startSubscriber();
    }

    @Override
    public void close() {
        closed = true;
        unanswered.forEach(BlockingLink::failAsClosed);
        // A Jedis handshake cannot be interrupted. It ends at our timeout, or at Jedis's two seconds in a shared pool.
        workers.close(timeout.plusSeconds(3));
        shards.values().forEach(Shard::retire);
        Route known = route;
        if (known != null) {
            known.close();
        }
    }

    private <T> CompletableFuture<T> submit(Request request, Function<@Nullable Object, T> read) {
        CompletableFuture<T> result = request.reply.thenApply(read);
        dispatch(track(request));
        return result;
    }

    private Request track(Request request) {
        unanswered.add(request);
        Future<?> deadline = workers.after(
                timeout,
                () -> request.fail(new QueryTimeoutException("Redis did not answer within " + Text.of(timeout))));
        var unused = request.reply.whenComplete((reply, failure) -> {
            deadline.cancel(false);
            unanswered.remove(request);
        });
        if (closed) {
            failAsClosed(request);
        }
        return request;
    }

    private void dispatch(Request request) {
        Route known = route;
        if (known == null) {
            unrouted.add(request);
            return;
        }
        Object primary = known.primaryOf(request.key);
        if (primary == null) {
            refresh();
            request.fail(new RedisConnectionFailureException("No Redis primary is known for this key"));
        } else {
            shard(known, primary).add(request);
        }
    }

    private Shard shard(Route known, Object primary) {
        return shards.computeIfAbsent(primary, unused -> new Shard(context, known, primary));
    }

    private void findRoute(IntFunction<List<Request>> take) {
        synchronized (finding) {
            if (route == null) {
                Route found = Route.behind(factory, timeout);
                route = found;
                if (closed) {
                    found.close();
                    return;
                }
                beat(found);
                startSubscriber();
            }
        }
        take.apply(Integer.MAX_VALUE).forEach(this::dispatch);
    }

    private void startSubscriber() {
        Route known = route;
        Subscriber wanted = subscriber;
        if (known != null && wanted != null && !subscribed.getAndSet(true)) {
            wanted.start(known);
        }
    }

    private void keepBeating() {
        var unused = workers.after(HEARTBEAT, this::keepBeating);
        Route known = route;
        if (known == null) {
            unrouted.add(heartbeat());
        } else {
            beat(known);
        }
    }

    private void beat(Route known) {
        known.poll(workers);
        Set<?> primaries = known.primaries();
        primaries.forEach(primary -> shard(known, primary).beat(heartbeat()));
        shards.forEach((primary, shard) -> {
            if (!primaries.contains(primary) && shard.isIdle() && shards.remove(primary, shard)) {
                workers.run(shard::retire);
            }
        });
    }

    private Request heartbeat() {
        return track(new Request(NO_KEY, Command.INFO));
    }

    private void refresh() {
        if (refreshing.getAndSet(true)) {
            return;
        }
        workers.run(() -> {
            try {
                requireNonNull(route).refresh();
            } catch (RuntimeException e) {
                log.debug("Could not look up the primaries", e);
            } finally {
                var unused = workers.after(WHILE_SLOT_MOVES, () -> refreshing.set(false));
            }
        });
    }

    private static void failAsClosed(Request request) {
        request.fail(new RedisConnectionFailureException("The lock's link to Redis is closed"));
    }

    @SuppressWarnings("unchecked")
    private static List<Object> asList(@Nullable Object reply) {
        return (List<Object>) requireNonNull(reply);
    }

    private final class Steering implements Shard.Owner {
        @Override
        public void redirect(Request request, Redirect redirect) {
            Object primary = redirect.primary;
            if (primary != null && !redirect.ask) {
                refresh();
            }
            if (primary != null && ++request.redirects <= PROMPT_REDIRECTS) {
                request.asking = redirect.ask;
                shard(requireNonNull(route), primary).add(request);
            } else {
                request.asking = false;
                request.redirects = 0;
                var unused = workers.after(WHILE_SLOT_MOVES, () -> dispatch(request));
            }
        }

        @Override
        public void failed(boolean news) {
            refresh();
            Subscriber current = subscriber;
            if (news && current != null) {
                current.restart();
            }
        }
    }
}
