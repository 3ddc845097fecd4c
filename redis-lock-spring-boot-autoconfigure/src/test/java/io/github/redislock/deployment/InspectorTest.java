package io.github.redislock.deployment;

import static io.github.redislock.contract.Waits.eventually;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockSettings;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.ReplicaAck;
import io.github.redislock.contract.Waits;
import io.github.redislock.fixtures.Impostor;
import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.front.Inspector;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the endpoint's {@code scope=all} and the health indicator find. */
class InspectorTest extends Deployment {

    private final RedisServer redis = managed(RedisServer.start());

    @ParameterizedTest
    @EnumSource
    void listsTheLocksOfAllInstancesOldestFirst(Client client) throws Exception {
        RedisLockTemplate own = connected(managed(client.to(redis.port())));
        RedisLockTemplate other = connected(managed(Client.LETTUCE.to(redis.port())));
        List<Lease> held = new ArrayList<>();
        for (String name : List.of("item:b", "item:a", "it*m:c")) {
            held.add(other.acquire(name));
            Thread.sleep(5);
        }
        var waiter = own.lock("item:b").waitUpTo(ofMinutes(1)).acquireAsync();

        eventually(() -> assertThat(
                        inspector(own).list(null, "").locks().get(0).holder().waiting())
                .isOne());
        assertThat(names(own, "")).containsExactly("item:b", "item:a", "it*m:c");
        assertThat(names(own, "it*")).containsExactly("it*m:c");
        waiter.cancel(true);
        held.forEach(Lease::close);
    }

    @Test
    void saysWhenItWasCutShort() {
        RedisLockTemplate locks = connected(managed(Client.LETTUCE.to(redis.port())));
        redis.command("EVAL", "for i = 1, 15000 do redis.call('SET', 'lock:many:' .. i, 'id') end", "0");

        Inspector.Listing listing = inspector(locks).list(null, "many:");

        assertThat(listing.complete()).isFalse();
        assertThat(listing.locks()).isNotEmpty().hasSizeLessThan(12_000);
    }

    @Test
    @Tag("wide")
    void aMillionOtherKeysCostNoRenewal() {
        redis.command("EVAL", "for i = 1, 1000000 do redis.call('SET', 'data:' .. i, '') end", "0");
        RedisLockTemplate locks = connected(managed(Client.LETTUCE.to(redis.port())));
        Lease held = locks.lock("held").ttl(ofSeconds(2)).acquire();

        for (long start = System.nanoTime(); Waits.since(start).toSeconds() < 3; ) {
            Inspector.Listing listing = inspector(locks).list(null, "");
            assertThat(!listing.complete() || listing.locks().size() == 1).isTrue();
        }

        assertThat(held.isHeld()).isTrue();
    }

    @Test
    @Tag("wide")
    void coversEveryShardOfACluster() {
        RedisCluster cluster = managed(RedisCluster.start());
        RedisLockTemplate locks = connected(managed(Client.LETTUCE.to(cluster)));
        List<String> names = List.of("{a}", "{b}", "{c}");
        Lease all = locks.lockAll(names).acquire();

        assertThat(names(locks, "")).containsExactlyInAnyOrderElementsOf(names);
        all.close();
        assertThat(inspector(locks).problem()).isEmpty();

        cluster.partnerOf(cluster.primaryOf("lock:{b}")).command("CLIENT", "PAUSE", "60000", "WRITE");
        assertThat(inspector(locks).problem()).isPresent();
    }

    @Test
    void findsAStalledReplicaThoughAnotherCheckHasJustWritten() {
        RedisServer replica = managed(RedisServer.startReplicaOf(redis.port()));
        eventually(() -> assertThat(redis.info("slave0")).contains("state=online"));
        Inspector inspector = inspector(connected(managed(Client.LETTUCE.to(redis.port()))));
        redis.command("EVAL", "redis.call('SET', 'lock:\\255probe0', '')", "0");
        assertThat(inspector.problem()).isEmpty();

        replica.command("CLIENT", "PAUSE", "60000", "WRITE");

        assertThat(inspector.problem().orElseThrow()).contains("replicas");
    }

    @Test
    void namesWhatKeepsLocksFromWorking() {
        Impostor front = managed(new Impostor(redis.port()));
        Inspector plain = inspector(connected(managed(Client.LETTUCE.to(front.port()))));
        Inspector strict = inspector(template(
                managed(Client.LETTUCE.to(redis.port())),
                RedisLockSettings.builder().replicaAck(ReplicaAck.of(1))));
        assertThat(plain.problem()).isEmpty();

        eventually(() -> assertThat(strict.problem().orElseThrow()).contains("replicas"));

        front.refuse("EVALSHA", "ERR scripts are off");
        assertThat(plain.problem().orElseThrow()).contains("scripts are off");

        redis.kill();
        eventually(() -> assertThat(strict.problem().orElseThrow()).contains(redis.address()));
    }

    private static Inspector inspector(RedisLockTemplate locks) {
        return new Inspector(Engine.of(locks));
    }

    private static List<String> names(RedisLockTemplate locks, String prefix) {
        return inspector(locks).list(null, prefix).locks().stream()
                .map(Inspector.Entry::name)
                .toList();
    }
}
