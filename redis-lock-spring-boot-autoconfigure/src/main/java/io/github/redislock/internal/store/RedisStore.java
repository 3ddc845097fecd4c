package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.LockHolder;
import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Call.Script;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.link.NotSentException;
import io.github.redislock.internal.time.Clock;
import io.github.redislock.internal.time.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The protocol's steps as Redis commands and scripts. */
public final class RedisStore implements LockStore {
    private static final int LOCK_ONLY = 1;
    private static final int WITH_QUEUE = 4;
    private static final int WITH_FENCE = 5;
    private static final byte[] ZERO = number(0);
    private static final byte[] PLACE_MILLIS = millis(PLACE_LIFE);

    private final Link link;
    private final byte[] channel;

    /** Whether scripts are known to run. {@code SET} must not take a lock that nothing could release. */
    private volatile boolean scriptsRun;

    public RedisStore(Link link, String keyPrefix) {
        this.link = link;
        this.channel = bytes(keyPrefix + "grants:" + UUID.randomUUID());
        // Also opens the connection, so that the first lock does not pay for it.
        Futures.when(proveScripts(new LockKey(keyPrefix, "")), (reply, failure) -> {});
    }

    @Override
    public CompletableFuture<Boolean> set(LockKey key, String value, long ttl, boolean mayBlock) {
        Duration life = Duration.ofMillis(Clock.millis(ttl));
        return scriptsRun
                ? link.setIfAbsent(key.bytes(), bytes(value), life, mayBlock)
                : proveScripts(key).thenCompose(reply -> link.setIfAbsent(key.bytes(), bytes(value), life, false));
    }

    @Override
    public CompletableFuture<Answer> acquire(Token token, long ttl, @Nullable Place place, boolean fenced) {
        byte[][] args = {bytes(token.value()), limit(token), millis(ttl)};
        if (place != null) {
            args = new byte[][] {
                args[0],
                args[1],
                args[2],
                PLACE_MILLIS,
                number(place.seniority() / 1000),
                number(place.attempt()),
                number(place.waiters()),
                channel
            };
        }
        Call call = new Call(Scripts.ACQUIRE, token.key().keys(fenced ? WITH_FENCE : WITH_QUEUE), args);
        return eval(call, RedisStore::answer);
    }

    private static Answer answer(List<Object> reply) {
        if (reply.size() == 1) {
            return new Answer(true, null, 0, -1);
        }
        return isOne(reply)
                ? new Answer(true, text(reply.get(1)), (Long) reply.get(2), -1)
                : new Answer(false, text(reply.get(1)), 0, (Long) reply.get(2));
    }

    @Override
    public CompletableFuture<Boolean> extend(Token token, long ttl) {
        if (token.mode().isExclusive()) {
            return extendSole(token, ttl);
        }
        return acknowledged(new Call(
                        Scripts.EXTEND, token.key().keys(WITH_QUEUE), bytes(token.value()), limit(token), millis(ttl)))
                .exceptionallyCompose(failure -> Errors.mentions(failure, "TRYAGAIN")
                        ? extendKeyByKey(token, ttl)
                        : CompletableFuture.failedFuture(failure));
    }

    @Override
    public CompletableFuture<Boolean> shorten(Token token, long ttl) {
        byte[][] keys = token.key().keys(token.mode().isExclusive() ? LOCK_ONLY : WITH_QUEUE);
        return acknowledged(
                new Call(Scripts.EXTEND, keys, bytes(token.value()), limit(token), millis(ttl), bytes("exactly")));
    }

    @Override
    public CompletableFuture<Boolean> renew(LockKey key, String value, long ttl) {
        return acknowledged(new Call(Scripts.RENEW, key.keys(LOCK_ONLY), bytes(value), millis(ttl)));
    }

    /** For a shared hold on a slot that is migrating. */
    private CompletableFuture<Boolean> extendKeyByKey(Token token, long ttl) {
        byte[][] keys = token.key().keys(WITH_QUEUE);
        return extendSole(token, ttl)
                .thenCompose(sole -> sole
                        ? CompletableFuture.completedFuture(true)
                        : extendPart(token, ttl, keys[3], "holders")
                                .thenCompose(listed -> listed
                                        ? extendPart(token, ttl, keys[0], "lock")
                                        : CompletableFuture.completedFuture(false)));
    }

    private CompletableFuture<Boolean> extendSole(Token token, long ttl) {
        return acknowledged(
                new Call(Scripts.EXTEND, token.key().keys(LOCK_ONLY), bytes(token.value()), ZERO, millis(ttl)));
    }

    private CompletableFuture<Boolean> extendPart(Token token, long ttl, byte[] key, String part) {
        return acknowledged(new Call(
                Scripts.EXTEND_PART, new byte[][] {key}, bytes(token.value()), limit(token), millis(ttl), bytes(part)));
    }

    private CompletableFuture<Boolean> acknowledged(Call call) {
        return link.evalAcknowledged(call).thenApply(RedisStore::isOne);
    }

    @Override
    public CompletableFuture<Boolean> release(Token token, long rest, boolean quiet) {
        Script bulk = quiet && rest == 0 ? Scripts.RELEASE_MANY : null;
        Call call = new Call(
                Scripts.RELEASE, bulk, token.key().keys(WITH_QUEUE), bytes(token.value()), limit(token), millis(rest));
        return eval(call, RedisStore::isOne);
    }

    @Override
    public CompletableFuture<Long> fence(Token token) {
        return eval(new Call(Scripts.FENCE, token.key().keys(WITH_FENCE), bytes(token.value())), reply ->
                (Long) reply.get(0));
    }

    @Override
    public boolean needsAcknowledgement(LockKey key) {
        return link.needsAcknowledgement(key.bytes());
    }

    @Override
    public CompletableFuture<Boolean> unlock(LockKey key, String value) {
        return eval(new Call(Scripts.UNLOCK, key.keys(WITH_QUEUE), bytes(value)), RedisStore::isOne);
    }

    @Override
    public CompletableFuture<Optional<LockHolder>> holder(LockKey key) {
        return eval(
                new Call(Scripts.INSPECT, key.keys(WITH_QUEUE)),
                reply -> reply.isEmpty()
                        ? Optional.empty()
                        : Optional.of(Values.describe(
                                text(reply.get(0)),
                                text(reply.get(2)),
                                (Long) reply.get(1),
                                ((Long) reply.get(3)).intValue(),
                                ((Long) reply.get(4)).intValue())));
    }

    @Override
    public CompletableFuture<Boolean> revoke(LockKey key, String value, long ttl) {
        // A foreign value need not be UTF-8, so its bytes cannot be had from the text that holder() showed.
        return proveScripts(key)
                .thenCompose(reply -> reply.isEmpty() || !text(reply.get(0)).equals(value)
                        ? CompletableFuture.completedFuture(false)
                        : eval(
                                new Call(Scripts.REVOKE, key.keys(LOCK_ONLY), (byte[]) reply.get(0), millis(ttl)),
                                RedisStore::isOne));
    }

    @Override
    public void listen(Grants grants) {
        link.subscribe(
                channel,
                message -> {
                    String[] attemptAndValue = text(message).split(" ", 2);
                    grants.granted(attemptAndValue[1], Integer.parseInt(attemptAndValue[0]));
                },
                grants::resumed);
    }

    @Override
    public boolean isRefusal(Throwable failure) {
        return Errors.isRefusal(failure);
    }

    @Override
    public boolean mayHaveRun(Throwable failure) {
        return !(failure instanceof NotSentException) && !isRefusal(failure);
    }

    @Override
    public void close() {
        link.close();
    }

    private CompletableFuture<List<Object>> proveScripts(LockKey key) {
        return eval(new Call(Scripts.INSPECT, key.keys(LOCK_ONLY)), reply -> {
            scriptsRun = true;
            return reply;
        });
    }

    /**
     * Runs a script. While a slot migrates, Redis refuses one on several keys unless all exist; the lock then goes on without
     * its queue, at the pace of retries.
     */
    private <T> CompletableFuture<T> eval(Call call, Function<List<Object>, T> reader) {
        return link.eval(call)
                .exceptionallyCompose(failure -> {
                    if (call.keys().length > 1 && Errors.mentions(failure, "TRYAGAIN")) {
                        return link.eval(new Call(call.script(), new byte[][] {call.keys()[0]}, call.args()));
                    }
                    if (isRefusal(failure)) {
                        scriptsRun = false;
                    }
                    return CompletableFuture.failedFuture(failure);
                })
                .thenApply(reader);
    }

    private static boolean isOne(List<Object> reply) {
        return (Long) reply.get(0) == 1;
    }

    private static byte[] limit(Token token) {
        return token.mode().isExclusive() ? ZERO : number(token.mode().limit());
    }

    private static byte[] millis(long nanos) {
        return nanos == 0 ? ZERO : number(Clock.millis(nanos));
    }

    private static byte[] number(long number) {
        return bytes(Long.toString(number));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static String text(Object bytes) {
        return new String((byte[]) bytes, UTF_8);
    }
}
