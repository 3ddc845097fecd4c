package io.github.redislock.internal.store;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.store.LockStore.Extension;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Extends many held keys with one script, on a server that allows it. A key that this script cannot extend is sent
 * separately.
 */
final class BulkExtensions {
    private static final int FEWEST = 8;

    private final Link link;
    private final Function<Extension, CompletableFuture<Standing>> alone;
    private final ScriptBackOff backOff = new ScriptBackOff();

    BulkExtensions(Link link, Function<Extension, CompletableFuture<Standing>> alone) {
        this.link = link;
        this.alone = alone;
    }

    List<CompletableFuture<Standing>> send(List<Extension> batch) {
        if (batch.size() < FEWEST || !link.takesUnrelatedKeys() || !backOff.allowsUse()) {
            return batch.stream().map(alone).toList();
        }
        byte[][] keys = new byte[batch.size()][];
        byte[][] args = new byte[2 * batch.size()][];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = batch.get(i).token().key().bytes();
            args[2 * i] = Encoding.bytes(batch.get(i).token().value());
            args[2 * i + 1] = Encoding.millis(batch.get(i).ttl());
        }
        List<CompletableFuture<Standing>> answers = Stream.generate(CompletableFuture<Standing>::new)
                .limit(keys.length)
                .toList();
        Call call = new Call(Scripts.EXTEND_MANY, keys, args).urgent().acknowledgedIf(reply -> reply.contains(1L));
        Futures.when(link.send(call), (reply, failure) -> {
            boolean rejected = backOff.noteIfRejected(failure);
            for (int i = 0; i < keys.length; i++) {
                if (rejected || (reply != null && (Long) reply.get(i) != 1)) {
                    Futures.relay(alone.apply(batch.get(i)), answers.get(i));
                } else {
                    Futures.complete(answers.get(i), Standing.HELD, failure);
                }
            }
        });
        return answers;
    }
}
