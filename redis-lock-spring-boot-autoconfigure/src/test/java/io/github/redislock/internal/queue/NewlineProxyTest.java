package io.github.redislock.internal.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.internal.lease.KeyLease;
import io.github.redislock.internal.store.Mode;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A proxy that hashes a key only up to a newline puts some companions in another slot than their lock. */
class NewlineProxyTest extends OnManualClock {

    @Test
    void everyNameIsSharedHandedOnAndFreed() {
        redis.slotOf = key -> SlotHash.getSlot(new String(key, ISO_8859_1).split("\n", -1)[0].getBytes(ISO_8859_1));
        LocalLocks other = instance(redis.link(false), Limits.DEFAULT);
        for (int i = 0; i < 300; i++) {
            String name = "lock:account:" + i;
            List<KeyLease> readers = List.of(take(holder, name, Mode.READ), take(other, name, Mode.READ));
            CompletableFuture<Outcome> writer = call(other, name);
            clock.pass(20);
            readers.forEach(KeyLease::discard);
            clock.pass(30);
            keyLease(writer).discard();
            clock.pass(20);
            assertThat(redis.server.keyCount()).as(name).isZero();
        }
        assertThat(redis.crossSlotErrors).isPositive();
    }
}
