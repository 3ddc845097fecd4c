package io.github.redislock.internal.link;

import static java.util.Objects.requireNonNull;

import io.github.redislock.RedisLockSettings;
import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Driver;
import io.github.redislock.internal.link.driver.Drivers;
import io.github.redislock.internal.link.driver.Layout;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * The link while it is open. It finds the driver, keeps a {@link Primary} for each primary in the topology, and routes
 * calls to them.
 */
final class Router implements Topology.Owner {

    private static final long CHECK_PERIOD = TimeUnit.MILLISECONDS.toNanos(250);
    /** A node that is importing its first slot is in no topology yet. */
    private static final long KEPT_AFTER_REDIRECT = TimeUnit.SECONDS.toNanos(5);

    private static final Pattern REDIRECT = Pattern.compile("(MOVED|ASK) \\d+ (\\S*:\\d+)");

    private final RedisConnectionFactory factory;
    private final RedisLockSettings settings;
    private final Warnings warnings;
    private final Subscription subscription;
    private final Consumer<Router> onOutdated;
    private final long timeout;
    private final LinkThreads threads = new LinkThreads();
    private final Map<Address, Primary> primaries = new ConcurrentHashMap<>();

    // This object's monitor guards these, and all changes to the others.
    private final Map<Address, Long> redirectedAt = new HashMap<>();
    /** For questions to sentinels, and to servers that are not working primaries. */
    private final Map<Address, Outbox> bystanders = new HashMap<>();

    private final Backlog<Request> unrouted = new Backlog<>();
    private State state = State.NO_DRIVER;

    private volatile @Nullable LinkContext context;
    private volatile @Nullable Topology topology;

    Router(
            RedisConnectionFactory factory,
            RedisLockSettings settings,
            Warnings warnings,
            Subscription subscription,
            Consumer<Router> onOutdated) {
        this.factory = factory;
        this.settings = settings;
        this.warnings = warnings;
        this.subscription = subscription;
        this.onOutdated = onOutdated;
        this.timeout = Clock.nanos(settings.commandTimeout());
        long watchPeriod = Math.max(Math.min(timeout / 8, CHECK_PERIOD / 2), TimeUnit.MILLISECONDS.toNanos(1));
        threads.every(watchPeriod, () -> watch(watchPeriod));
        threads.every(CHECK_PERIOD, this::check);
        threads.after(0, this::check);
    }

    @Nullable
    Primary primaryOf(byte[] key) {
        Topology known = topology;
        Address address = known == null ? null : known.primaryOf(key);
        return address == null ? null : primaries.get(address);
    }

    List<byte[]> spareKeyOnEachPrimary(String keyPrefix) {
        Topology known = topology;
        return known == null
                ? List.of()
                : known.primaries().stream()
                        .flatMap(primary -> Stream.of(known.spareKey(keyPrefix, primary))
                                .filter(key -> primary.equals(known.primaryOf(key))))
                        .toList();
    }

    boolean hasOnePrimary() {
        return primaries.size() == 1 && !(topology instanceof ClusterTopology);
    }

    /** Must be called on the thread that made the call, which it may block if the call allows that. */
    void send(Request request) {
        Primary primary = primaryOf(request.key());
        if (primary == null) {
            route(request);
        } else if (!primary.tryOnThisThread(request)) {
            primary.add(request);
        }
    }

    private void route(Request request) {
        Primary primary;
        NotSentException refusal = null;
        synchronized (this) {
            primary = primaryOf(request.key());
            if (state == State.CLOSED) {
                refusal = NotSentException.linkClosed();
            } else if (primary == null && !unrouted.add(request)) {
                refusal = Backlog.overload("a primary");
            }
        }
        if (refusal != null) {
            request.fail(refusal);
        } else if (primary != null) {
            primary.add(request);
        }
    }

    /** Sends the request on if this error reply of a Cluster node says where it belongs. */
    boolean redirect(Request request, String reply, Address source) {
        Matcher redirect = REDIRECT.matcher(reply);
        if (!(topology instanceof ClusterTopology cluster) || !redirect.lookingAt()) {
            return false;
        }
        Address target = Address.parse(redirect.group(2), source);
        request.asking = redirect.group(1).equals("ASK");
        Primary primary;
        synchronized (this) {
            if (state == State.CLOSED) {
                return false;
            }
            redirectedAt.put(target, System.nanoTime());
            primary = primaryAt(target);
        }
        if (!request.asking) {
            cluster.moved(request.key(), target);
        }
        primary.add(request);
        return true;
    }

    @Override
    public CompletableFuture<List<Command>> ask(Address address, Command... commands) {
        Primary primary = primaries.get(address);
        if (primary != null && !primary.isTroubled()) {
            return primary.ask(commands);
        }
        LinkContext open = requireNonNull(context);
        Purpose purpose = open.driver().layout() instanceof Layout.Sentinel ? Purpose.SENTINEL : Purpose.COMMANDS;
        Outbox outbox;
        synchronized (this) {
            if (state == State.CLOSED) {
                return CompletableFuture.failedFuture(NotSentException.linkClosed());
            }
            outbox = bystanders.computeIfAbsent(address, absent -> new Outbox(open, address, purpose, () -> false));
        }
        return outbox.ask(commands);
    }

    @Override
    public void primariesFound() {
        List<Primary> former = new ArrayList<>();
        List<Request> waiting;
        synchronized (this) {
            if (state == State.CLOSED) {
                return;
            }
            Set<Address> current = requireNonNull(topology).primaries();
            current.forEach(this::primaryAt);
            redirectedAt.values().removeIf(time -> System.nanoTime() - time > KEPT_AFTER_REDIRECT);
            for (Address address : List.copyOf(primaries.keySet())) {
                if (!current.contains(address) && !redirectedAt.containsKey(address)) {
                    former.add(primaries.remove(address));
                }
            }
            waiting = unrouted.removeAll();
        }
        former.forEach(Primary::retire);
        waiting.forEach(this::route);
        primaries.values().forEach(Primary::check);
        checkSubscription();
    }

    void checkSubscription() {
        subscription.check(requireNonNull(context), primaries.values());
    }

    @Override
    public void lookUpFailed(Throwable cause) {
        List<Request> waiting;
        synchronized (this) {
            waiting = unrouted.removeAll();
        }
        NotSentException failure = NotSentException.because("No primary was found", cause);
        waiting.forEach(request -> request.fail(failure));
    }

    /** Closes the router of a factory that has been restarted, without blocking. */
    void takeOverFrom(Router outdated) {
        threads.execute(outdated::close);
    }

    void close() {
        synchronized (this) {
            state = State.CLOSED;
        }
        lookUpFailed(NotSentException.linkClosed());
        threads.stopTimer();
        LinkContext open = context;
        if (open != null) {
            open.pools().forEach(SocketPool::retire);
            // The driver first, as Lettuce warns if its shutdown meets a connection that is closing.
            open.driver().close();
            open.pools().forEach(SocketPool::close);
        }
        // A read on a borrowed Jedis connection ends only at its timeout.
        threads.interruptAndJoin(Math.min(timeout, TimeUnit.SECONDS.toNanos(10)) + TimeUnit.SECONDS.toNanos(3));
    }

    private Primary primaryAt(Address address) {
        return primaries.computeIfAbsent(
                address, absent -> new Primary(requireNonNull(context), address, requireNonNull(topology), this));
    }

    private void watch(long period) {
        List<Request> expired;
        synchronized (this) {
            expired = unrouted.removeOlderThan(timeout, true);
        }
        expired.forEach(
                request -> request.fail(new NotSentException("No primary was found within the command timeout", null)));
        LinkContext open = context;
        if (open != null) {
            open.pools().forEach(pool -> pool.watch(period));
        }
    }

    private void check() {
        boolean awaited;
        synchronized (this) {
            if (state == State.NO_DRIVER) {
                state = State.FINDING_DRIVER;
                threads.execute(this::findDriver);
            }
            if (state != State.OPEN) {
                return;
            }
            awaited = !unrouted.isEmpty();
            bystanders.values().removeIf(outbox -> outbox.pool.retireIfUnused());
        }
        if (requireNonNull(context).driver().isOutdated()) {
            onOutdated.accept(this);
            return;
        }
        requireNonNull(topology).check(awaited || primaries.values().stream().anyMatch(Primary::needsSecondOpinion));
        primariesFound();
    }

    private void findDriver() {
        Driver driver = null;
        try {
            driver = Drivers.of(factory, settings.commandTimeout());
        } catch (RuntimeException | LinkageError e) {
            lookUpFailed(e);
        }
        synchronized (this) {
            if (state != State.CLOSED) {
                state = driver == null ? State.NO_DRIVER : State.OPEN;
                if (driver != null) {
                    context = new LinkContext(driver, threads, settings, warnings);
                    topology = Topology.of(context, this);
                    threads.after(0, this::check);
                }
                return;
            }
        }
        if (driver != null) {
            driver.close();
        }
    }

    private enum State {
        NO_DRIVER,
        FINDING_DRIVER,
        OPEN,
        CLOSED
    }
}
