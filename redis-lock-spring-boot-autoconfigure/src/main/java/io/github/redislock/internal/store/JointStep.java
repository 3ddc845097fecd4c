package io.github.redislock.internal.store;

import static io.github.redislock.internal.store.Encoding.bytes;
import static io.github.redislock.internal.store.Encoding.millis;
import static io.github.redislock.internal.store.Encoding.number;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Link;
import io.github.redislock.internal.store.LockStore.Place;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Takes several keys exclusively in one script, all or none. */
public final class JointStep {

    /** Stands for none of the keys. */
    public static final int NONE = -1;

    private static final int KEYS_FOR_EACH = 4;

    private final Link link;
    private final ScriptBackOff backOff;
    private final String channel;
    private final byte[][] keys;

    JointStep(Link link, ScriptBackOff backOff, String channel, List<LockKey> locks) {
        this.link = link;
        this.backOff = backOff;
        this.channel = channel;
        this.keys = new byte[KEYS_FOR_EACH * locks.size()][];
        for (int i = 0; i < locks.size(); i++) {
            System.arraycopy(locks.get(i).keys(KEYS_FOR_EACH), 0, keys, KEYS_FOR_EACH * i, KEYS_FOR_EACH);
        }
    }

    /**
     * Sets every key to the value, acknowledged by replicas where that is needed. If one is busy, it keeps a place in
     * that key's queue instead. That answer is not acknowledged, so it is no reason to tell a caller "busy".
     *
     * @param placedAt the index of the key where the last attempt left a place, which this attempt removes
     */
    public CompletableFuture<Answer> attempt(
            String value, long ttl, int placedAt, Place place, BooleanSupplier wanted) {
        byte[][] args = {
            bytes(value),
            millis(ttl),
            number(placedAt + 1),
            millis(place.life()),
            number(place.seniority() / 1000),
            bytes(HandOffFormat.jointPlace(place, ttl, channel))
        };
        return link.send(new Call(Scripts.ACQUIRE_MANY, keys, args)
                        .onlyIf(wanted)
                        .acknowledgedIf(reply -> answer(reply).taken()))
                .whenComplete((reply, failure) -> backOff.noteIfRejected(failure))
                .thenApply(JointStep::answer);
    }

    private static Answer answer(List<Object> reply) {
        return new Answer(((Long) reply.get(0)).intValue() - 1, reply.size() == 1 || (Long) reply.get(1) == 1);
    }

    /**
     * What an attempt found.
     *
     * @param busyAt the index of the key that it now waits for, or {@link #NONE} if it took all keys
     * @param metOthers whether others hold or want any of the keys
     */
    public record Answer(int busyAt, boolean metOthers) {

        public boolean taken() {
            return busyAt == NONE;
        }
    }
}
