package io.github.redislock.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReplicasTest {
    private static final String REPLICA = "slave0:ip=127.0.0.1,port=1,state=online,offset=0,lag=0";
    private static final String BACKLOG = "repl_backlog_active:1";

    private long linkAge;
    private boolean confirmed;
    private final Replicas replicas = new Replicas(() -> System.nanoTime() - linkAge, time -> confirmed);

    @Test
    void primaryThatNeverHadAReplicaIsTrustedOnceItHasBeenAsked() {
        assertThat(replicas.assumed()).isOne();
        assertThat(assumedAfter("repl_backlog_active:0")).isZero();
    }

    @Test
    void lastReplicasGoingIsDoubtedUntilThePrimaryIsConfirmed() {
        assumedAfter("run_id:a", REPLICA);
        assertThat(assumedAfter(BACKLOG)).isOne();
        assertThat(assumedAfter("run_id:a", "uptime_in_seconds:9000", BACKLOG)).isOne();
        confirmed = true;
        assertThat(replicas.assumed()).isZero();
    }

    @Test
    void newInstanceDoubtsAPrimaryThatHasHadAReplica() {
        assertThat(assumedAfter(BACKLOG)).isOne();
    }

    @Test
    void primaryThatARunningInstanceFailsOverToIsTrusted() {
        linkAge = TimeUnit.MINUTES.toNanos(1);
        assertThat(assumedAfter(BACKLOG)).isZero();
    }

    @Test
    void successorAtTheSameAddressIsTrusted() {
        assumedAfter("run_id:a", REPLICA);
        assertThat(assumedAfter("run_id:b", "uptime_in_seconds:9000", BACKLOG)).isZero();
    }

    @Test
    void restartedPrimaryIsDoubted() {
        assumedAfter("run_id:a", REPLICA);
        assertThat(assumedAfter("run_id:b", "uptime_in_seconds:1")).isOne();
    }

    private int assumedAfter(String... info) {
        ServerInfo text = new ServerInfo(String.join("\r\n", info));
        replicas.learn(text, text.replicas().orElse(0));
        return replicas.assumed();
    }
}
