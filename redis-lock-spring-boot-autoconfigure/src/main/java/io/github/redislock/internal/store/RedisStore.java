package io.github.redislock.internal.store;

import static io.github.redislock.internal.store.Encoding.bytes;
import static io.github.redislock.internal.store.Encoding.millis;
import static io.github.redislock.internal.store.Encoding.mode;
import static io.github.redislock.internal.store.Encoding.number;
import static io.github.redislock.internal.store.Encoding.text;

import io.github.redislock.LockHolder;
import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Call.Script;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.link.NotSentException;
import io.github.redislock.internal.link.OverloadException;
import io.github.redislock.internal.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The protocol's steps as Redis commands and scripts. What keeps or frees a lock is sent as urgent. */
public final class RedisStore implements LockStore {
    private static final int LOCK_ONLY = 1;
    private static final int WITH_QUEUE = 4;
    private static final int WITH_FENCE = 5;

    private final Link link;
    private final String channel;
    private final BulkExtensions bulkExtensions;
    private final ScriptBackOff jointBackOff = new ScriptBackOff();

    /** Whether scripts are known to run. {@code SET} must not take a lock that nothing could release. */
    private volatile boolean scriptsRun;

    public RedisStore(Link link, String keyPrefix) {
        Scripts.preload();
        this.link = link;
        this.channel = keyPrefix + "grants:" + UUID.randomUUID();
        this.bulkExtensions = new BulkExtensions(link, each -> extend(each.token(), each.ttl()));
    }

    @Override
    public CompletableFuture<Boolean> set(Token token, long ttl, boolean mayBlock, BooleanSupplier wanted) {
        Call set = setIfAbsent(token.key(), token.value(), ttl).onlyIf(wanted).acknowledgedIf(Encoding::isOne);
        return scriptsRun ? yesOrNo(set.mayBlock(mayBlock)) : afterProvingScripts(token.key(), set, wanted);
    }

    @Override
    public CompletableFuture<Boolean> tryLock(LockKey key, String value, long ttl) {
        Call set = setIfAbsent(key, value, ttl).throughTemplate();
        return scriptsRun ? yesOrNo(set.mayBlock(true)) : afterProvingScripts(key, set, () -> true);
    }

    private static Call setIfAbsent(LockKey key, String value, long ttl) {
        return Call.setIfAbsent(key.bytes(), bytes(value), Duration.ofMillis(Clock.millis(ttl)));
    }

    private CompletableFuture<Boolean> afterProvingScripts(LockKey key, Call set, BooleanSupplier wanted) {
        return run(key, LOCK_ONLY, keys -> new Call(Scripts.INSPECT, keys).onlyIf(wanted))
                .thenCompose(reply -> {
                    scriptsRun = true;
                    return yesOrNo(set);
                });
    }

    @Override
    public CompletableFuture<Answer> acquire(
            Token token, long ttl, @Nullable Place place, boolean fenced, BooleanSupplier wanted) {
        boolean mustWrite = place == null && needsAcknowledgement(token.key());
        byte[][] args = new byte[place == null ? 4 : 7][];
        args[0] = bytes(token.value());
        args[1] = mode(token.mode());
        args[2] = millis(ttl);
        args[3] = bytes("-" + (fenced ? "f" : "") + (mustWrite ? "w" : ""));
        if (place != null) {
            args[4] = millis(place.life());
            args[5] = number(place.seniority() / 1000);
            args[6] = bytes(HandOffFormat.place(place, token.mode(), ttl, fenced, !link.isSubscribed(), channel));
        }
        return run(
                        token.key(),
                        fenced || mustWrite ? WITH_FENCE : WITH_QUEUE,
                        keys -> new Call(Scripts.ACQUIRE, keys, args)
                                .onlyIf(wanted)
                                .acknowledgedIf(reply -> true))
                .thenApply(RedisStore::answer);
    }

    @Override
    public @Nullable JointStep jointStep(List<LockKey> keys) {
        boolean possible = link.isSubscribed() && (link.takesUnrelatedKeys() || LockKey.shareHashTag(keys));
        return possible && jointBackOff.allowsUse() ? new JointStep(link, jointBackOff, channel, keys) : null;
    }

    private static Answer answer(List<Object> reply) {
        if (reply.size() == 1) {
            return new Answer(true, null, 0, -1);
        }
        return Encoding.isOne(reply)
                ? new Answer(true, text(reply.get(1)), (Long) reply.get(2), -1)
                : new Answer(false, text(reply.get(1)), 0, (Long) reply.get(2));
    }

    @Override
    public CompletableFuture<Standing> extend(Token token, long ttl) {
        if (token.mode().isExclusive()) {
            return extendSole(token, ttl);
        }
        return onAllKeys(
                        token.key(),
                        WITH_QUEUE,
                        keys -> renewal(Scripts.EXTEND, keys, bytes(token.value()), mode(token.mode()), millis(ttl)))
                .thenApply(Standing::of)
                .exceptionallyCompose(failure ->
                        keysAreApart(failure) ? extendKeyByKey(token, ttl) : CompletableFuture.failedFuture(failure));
    }

    @Override
    public List<CompletableFuture<Standing>> extendAll(List<Extension> extensions) {
        return bulkExtensions.send(extensions);
    }

    @Override
    public CompletableFuture<Standing> shorten(Token token, long ttl) {
        byte[][] args = {bytes(token.value()), mode(token.mode()), millis(ttl), bytes("exactly")};
        int count = token.mode().isExclusive() ? LOCK_ONLY : WITH_QUEUE;
        return onAllKeys(token.key(), count, keys -> renewal(Scripts.EXTEND, keys, args))
                .thenApply(Standing::of);
    }

    @Override
    public CompletableFuture<Boolean> reassign(LockKey key, String value, String successor, long ttl) {
        return yesOrNo(renewal(Scripts.RENEW, key.keys(LOCK_ONLY), bytes(value), millis(ttl), bytes(successor)));
    }

    @Override
    public CompletableFuture<Boolean> renew(LockKey key, String value, long ttl) {
        return yesOrNo(renewal(Scripts.RENEW, key.keys(LOCK_ONLY), bytes(value), millis(ttl)));
    }

    /** For a shared lock on a slot that is migrating. */
    private CompletableFuture<Standing> extendKeyByKey(Token token, long ttl) {
        byte[][] keys = token.key().keys(WITH_QUEUE);
        return extendSole(token, ttl)
                .thenCompose(sole -> sole != Standing.OTHER_HOLDER
                        ? CompletableFuture.completedFuture(sole)
                        : extendPart(token, ttl, keys[3], "holders")
                                .thenCompose(listed -> listed == Standing.HELD
                                        ? extendPart(token, ttl, keys[0], "lock")
                                        : CompletableFuture.completedFuture(sole)));
    }

    private CompletableFuture<Standing> extendSole(Token token, long ttl) {
        byte[][] args = {bytes(token.value()), mode(Mode.EXCLUSIVE), millis(ttl)};
        return link.send(renewal(Scripts.EXTEND, token.key().keys(LOCK_ONLY), args))
                .thenApply(Standing::of);
    }

    private CompletableFuture<Standing> extendPart(Token token, long ttl, byte[] key, String part) {
        byte[][] args = {bytes(token.value()), mode(token.mode()), millis(ttl), bytes(part)};
        return link.send(renewal(Scripts.EXTEND_PART, new byte[][] {key}, args)).thenApply(Standing::of);
    }

    private static Call renewal(Script script, byte[][] keys, byte[]... args) {
        return new Call(script, keys, args).urgent().acknowledgedIf(Encoding::isOne);
    }

    @Override
    public CompletableFuture<Standing> release(Token token, long rest, boolean quiet, boolean mayBlock) {
        Script bulk = quiet && rest == 0 ? Scripts.RELEASE_MANY : null;
        byte[][] args = {bytes(token.value()), mode(token.mode()), millis(rest)};
        // Only the first try is on the caller's thread.
        Thread caller = Thread.currentThread();
        return run(
                        token.key(),
                        quiet ? WITH_QUEUE : WITH_FENCE,
                        keys -> new Call(Scripts.RELEASE, bulk, keys, args)
                                .urgent()
                                .mayBlock(mayBlock && Thread.currentThread().equals(caller)))
                .thenApply(reply -> {
                    if (reply.size() > 1) {
                        link.publishRefused();
                    }
                    return Standing.of(reply);
                });
    }

    @Override
    public CompletableFuture<Fence> fence(Token token) {
        return run(token.key(), WITH_FENCE, keys -> new Call(Scripts.FENCE, keys, bytes(token.value())).urgent())
                .thenApply(reply -> {
                    long drawn = (Long) reply.get(0);
                    return new Fence(drawn != 0 ? Standing.HELD : Standing.of((Long) reply.get(1)), drawn);
                });
    }

    @Override
    public boolean needsAcknowledgement(LockKey key) {
        return link.needsAcknowledgement(key.bytes());
    }

    @Override
    public CompletableFuture<Boolean> unlock(LockKey key, String value) {
        Thread caller = Thread.currentThread();
        return run(
                        key,
                        WITH_QUEUE,
                        keys -> new Call(Scripts.UNLOCK, keys, bytes(value))
                                .urgent()
                                .throughTemplate()
                                .mayBlock(Thread.currentThread().equals(caller)))
                .thenApply(Encoding::isOne);
    }

    @Override
    public CompletableFuture<Optional<LockHolder>> holder(LockKey key) {
        return inspect(key, WITH_QUEUE)
                .thenApply(reply -> reply.isEmpty()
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
        return inspect(key, LOCK_ONLY)
                .thenCompose(reply -> reply.isEmpty() || !text(reply.get(0)).equals(value)
                        ? CompletableFuture.completedFuture(false)
                        : yesOrNo(new Call(Scripts.REVOKE, key.keys(LOCK_ONLY), (byte[]) reply.get(0), millis(ttl))));
    }

    @Override
    public void listen(Grants grants) {
        link.subscribe(bytes(channel), message -> HandOffFormat.deliver(text(message), grants), grants::resumed);
    }

    @Override
    public Failure classify(Throwable failure) {
        Throwable cause = Errors.unwrap(failure);
        if (Errors.isRefusal(cause)) {
            return Failure.REFUSED;
        }
        if (cause instanceof NotSentException) {
            return cause instanceof OverloadException ? Failure.OVERLOADED : Failure.NOT_SENT;
        }
        return Failure.OTHER;
    }

    public Servers servers() {
        return new Servers(link);
    }

    @Override
    public void close() {
        link.close();
    }

    private CompletableFuture<List<Object>> inspect(LockKey key, int count) {
        return run(key, count, keys -> new Call(Scripts.INSPECT, keys));
    }

    private CompletableFuture<Boolean> yesOrNo(Call call) {
        return link.send(call).thenApply(Encoding::isOne);
    }

    /**
     * Runs a script on the first {@code count} keys of a lock. While a slot migrates, Redis refuses one on several keys
     * unless all exist; the lock then goes on without its queue, at the pace of retries.
     */
    private CompletableFuture<List<Object>> run(LockKey key, int count, Function<byte[][], Call> call) {
        return onAllKeys(key, count, call).exceptionallyCompose(failure -> {
            if (count > LOCK_ONLY && keysAreApart(failure)) {
                return link.send(call.apply(key.keys(LOCK_ONLY)).onFirstKey());
            }
            if (Errors.isRefusal(failure)) {
                scriptsRun = false;
            }
            return CompletableFuture.failedFuture(failure);
        });
    }

    /**
     * Some proxies hash a key only up to a newline, and so put a companion that has one in another slot. No instance
     * can use that companion there, so all that get this answer agree on its replacement.
     */
    private CompletableFuture<List<Object>> onAllKeys(LockKey key, int count, Function<byte[][], Call> call) {
        byte[][] keys = key.keys(count);
        return link.send(call.apply(keys)).exceptionallyCompose(failure -> {
            byte[][] others = Errors.mentions(failure, "CROSSSLOT") ? key.keysWithoutNewlines(count) : keys;
            return Arrays.deepEquals(others, keys)
                    ? CompletableFuture.failedFuture(failure)
                    : link.send(call.apply(others));
        });
    }

    private static boolean keysAreApart(Throwable failure) {
        return Errors.mentions(failure, "TRYAGAIN") || Errors.mentions(failure, "CROSSSLOT");
    }
}
