package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.time.Futures;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steps on every primary, for those who operate locks. They are ordinary calls, so renewals go before them. */
public final class Servers {

    /** About a millisecond of work for Redis. */
    private static final int KEYS_A_STEP = 1000;

    private final Link link;

    Servers(Link link) {
        this.link = link;
    }

    /** Fails unless each primary runs a script, takes a write, and has it acknowledged where that is needed. */
    public CompletableFuture<Void> test(String keyPrefix) {
        return spareKeys(keyPrefix)
                .thenCompose(keys -> Futures.all(keys.stream()
                        .map(key -> new Call(Scripts.PROBE, new byte[][] {key}).acknowledgedIf(reply -> true))
                        .map(link::send)
                        .toList()));
    }

    /** Begins a search on each primary for the locks whose names start with {@code namePrefix}. */
    public CompletableFuture<List<Search>> search(String keyPrefix, String namePrefix) {
        byte[] pattern = Encoding.bytes((keyPrefix + namePrefix).replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*");
        return spareKeys(keyPrefix)
                .thenApply(keys -> keys.stream()
                        .map(key -> new Search(key, pattern, keyPrefix))
                        .toList());
    }

    /** The link knows its primaries once any call has been answered. */
    private CompletableFuture<List<byte[]>> spareKeys(String keyPrefix) {
        return link.send(new Call(Scripts.INSPECT, new LockKey(keyPrefix, "").keys(1)))
                .thenApply(reply -> link.spareKeyOnEachPrimary(keyPrefix));
    }

    /** A {@code SCAN} of one primary, one step at a time. */
    public final class Search {

        private final byte[] keyOfPrimary;
        private final byte[] pattern;
        private final String keyPrefix;
        private volatile @Nullable String cursor = "0";

        private Search(byte[] keyOfPrimary, byte[] pattern, String keyPrefix) {
            this.keyOfPrimary = keyOfPrimary;
            this.pattern = pattern;
            this.keyPrefix = keyPrefix;
        }

        public boolean isOver() {
            return cursor == null;
        }

        /** May find nothing though it is not over, and may find a lock twice. */
        public CompletableFuture<List<LockKey>> next() {
            byte[][] args = {Encoding.bytes(requireNonNull(cursor)), pattern, Encoding.number(KEYS_A_STEP)};
            return link.send(new Call(Scripts.SCAN, new byte[][] {keyOfPrimary}, args))
                    .thenApply(reply -> {
                        String next = Encoding.text(reply.get(0));
                        cursor = next.equals("0") ? null : next;
                        return reply.stream()
                                .skip(1)
                                .flatMap(key -> lockOf((byte[]) key))
                                .toList();
                    });
        }

        private Stream<LockKey> lockOf(byte[] key) {
            try {
                String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(key)).toString();
                return Stream.of(new LockKey(keyPrefix, text.substring(keyPrefix.length())));
            } catch (CharacterCodingException companionOfALock) {
                return Stream.empty();
            }
        }
    }
}
