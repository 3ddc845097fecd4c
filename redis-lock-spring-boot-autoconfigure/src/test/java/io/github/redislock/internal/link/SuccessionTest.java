package io.github.redislock.internal.link;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SuccessionTest {

    private static final ServerInfo FIRST = server("aa", "00");
    private static final ServerInfo PROMOTED = server("bb", "aa");

    private final Succession succession = new Succession();

    @Test
    void replacedPrimaryIsRefusedUntilItsSuccessorHasBeenGoneForAMinute() {
        assertThat(succession.admits(FIRST, 0)).isTrue();
        assertThat(succession.admits(PROMOTED, 0)).isTrue();
        assertThat(succession.admits(PROMOTED, SECONDS.toNanos(100))).isTrue();

        assertThat(succession.admits(FIRST, SECONDS.toNanos(159))).isFalse();
        assertThat(succession.admits(FIRST, SECONDS.toNanos(160))).isTrue();
    }

    @Test
    void failoverBackAndUnrelatedServersAreAdmitted() {
        assertThat(succession.admits(PROMOTED, 0)).isTrue();

        assertThat(succession.admits(server("cc", "bb"), 1)).isTrue();
        assertThat(succession.admits(server("dd", "00"), 2)).isTrue();
        assertThat(succession.admits(ServerInfo.REFUSED, 3)).isTrue();
    }

    @Test
    void proxyThatReportsConstantIdsIsAdmitted() {
        for (ServerInfo constant : new ServerInfo[] {server("00", "00"), server("ee", "ee"), ServerInfo.REFUSED}) {
            assertThat(succession.admits(constant, 0)).isTrue();
            assertThat(succession.admits(constant, 1)).isTrue();
        }
    }

    private static ServerInfo server(String id, String secondId) {
        return new ServerInfo("master_replid:" + id + "\r\nmaster_replid2:" + secondId + "\r\n");
    }
}
