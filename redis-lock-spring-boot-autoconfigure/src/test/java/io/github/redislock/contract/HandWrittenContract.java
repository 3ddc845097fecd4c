package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.PATIENCE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.LockHolder;
import io.github.redislock.RedisLock;
import java.util.List;
import java.util.Map;

/** The bare idiom, and keys that other code wrote. */
interface HandWrittenContract {

    @Scenario
    default void handWrittenLockAndThisOneExcludeEachOther(Scene s) {
        s.a.run(
                s.name,
                lease -> assertThat(s.store.setIfAbsent(s.key, "by hand", PATIENCE))
                        .isFalse());
        assertThat(s.store.setIfAbsent(s.key, "by hand", PATIENCE)).isTrue();
        assertThat(s.a.tryAcquire(s.name)).isEmpty();
        s.store.delete(s.key);
    }

    @Scenario
    default void foreignStringIsNeverChanged(Scene s) {
        s.store.set(s.key, "someone's data");
        assertEveryFormIsRefused(s);
        assertThat(s.value()).isEqualTo("someone's data");
        assertThat(s.pttl()).isEqualTo(-1);
        s.store.delete(s.key);
    }

    @Scenario
    default void foreignKeyOfAnotherTypeIsBusyAndNeverChanged(Scene s) {
        s.store.putHash(s.key, Map.of("owner", "1"));
        assertEveryFormIsRefused(s);
        assertThat(s.holder().kind()).isEqualTo(LockHolder.Kind.FOREIGN);
        assertThat(s.store.hash(s.key)).isEqualTo(Map.of("owner", "1"));
        assertThat(s.pttl()).isEqualTo(-1);
        s.store.delete(s.key);
    }

    @Scenario
    default void tryLockWritesTheRawRequestIdOnce(Scene s) {
        String id = "请求 \"1\"";
        assertThat(s.a.tryLock(s.name, id, PATIENCE)).isTrue();
        assertThat(s.value()).isEqualTo(id);
        assertThat(s.pttl()).isBetween(1L, PATIENCE.toMillis());
        assertThat(s.store.keys(s.key)).containsExactly(s.key);
        assertThat(s.a.tryLock(s.name, id, PATIENCE)).isFalse();
        assertThat(s.b.tryAcquire(s.name)).isEmpty();
        assertThat(s.a.unlock(s.name, id)).isTrue();
    }

    @Scenario
    default void unlockTakesTheRightIdOnAnyInstance(Scene s) {
        assertThat(s.a.tryLock(s.name, "mine", PATIENCE)).isTrue();
        assertThat(s.a.unlock(s.name, "theirs")).isFalse();
        assertThat(s.value()).isEqualTo("mine");
        assertThat(s.b.unlock(s.name, "mine")).isTrue();
        assertThat(s.value()).isNull();
        assertThat(s.b.unlock(s.name, "mine")).isFalse();
    }

    @Scenario
    default void tryLockIsNotRenewed(Scene s) {
        assertThat(s.a.tryLock(s.name, "mine", MOMENT)).isTrue();
        s.awaitFree();
        assertThat(s.a.unlock(s.name, "mine")).isFalse();
    }

    private static void assertEveryFormIsRefused(Scene s) {
        RedisLock exclusive = s.a.lock(s.name);
        for (RedisLock lock : List.of(
                exclusive,
                exclusive.fenced(),
                exclusive.holdAtLeast(SHORT_TTL),
                s.a.readLock(s.name),
                s.a.semaphore(s.name, 2),
                s.a.lockAll(List.of(s.name, s.name + "free")))) {
            assertThat(lock.tryAcquire()).isEmpty();
            assertThat(lock.waitUpTo(ofMillis(50)).tryAcquire()).isEmpty();
        }
        assertThat(s.a.tryLock(s.name, "id", PATIENCE)).isFalse();
        assertThat(s.a.unlock(s.name, "id")).isFalse();
        assertThat(s.a.revoke(s.name, "id")).isFalse();
    }
}
