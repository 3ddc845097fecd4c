package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.redislock.fixtures.ChildJvm;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("wide")
class PortTakenTest {

    @Test
    void saysSoAndLeavesNoProcess() throws Exception {
        Set<ProcessHandle> children = new HashSet<>();
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ChildJvm sample = ChildJvm.start(SampleApplication.class, "--server.port=" + taken.getLocalPort())) {
            ProcessHandle process = ProcessHandle.of(sample.pid()).orElseThrow();
            await("Redis and instance B").atMost(Duration.ofMinutes(1)).until(() -> {
                process.children().forEach(children::add);
                return children.stream().filter(ProcessHandle::isAlive).count() == 2
                        && children.stream().anyMatch(PortTakenTest::isJava);
            });

            assertThat(sample.awaitLine("Web server failed")).contains("Port " + taken.getLocalPort());
            assertThat(sample.awaitExit()).isNotZero();
            assertThat(children).noneMatch(ProcessHandle::isAlive);
        } finally {
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static boolean isJava(ProcessHandle process) {
        return process.info().command().orElse("").endsWith("java");
    }
}
