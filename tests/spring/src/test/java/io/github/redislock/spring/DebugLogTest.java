package io.github.redislock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.redislock.Lease;
import io.github.redislock.LockLostException;
import io.github.redislock.RedisLockOperations;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class DebugLogTest {
    @RegisterExtension
    static final TestRedis redis = new TestRedis();

    @Test
    void tellsEachWaitGrantReleaseAndLoss(CapturedOutput output) {
        RedisLockOperations locks = redis.rival();
        LoggingSystem logging = LoggingSystem.get(getClass().getClassLoader());
        logging.setLogLevel("io.github.redislock", LogLevel.DEBUG);
        try {
            locks.run("a\nb", lease -> assertThat(locks.tryAcquire("a\nb")).isEmpty());
            Lease lease = locks.acquire("gone");
            assertThat(lease).hasToString("Lease on exclusive lock 'gone' (held)");
            redis.server().command("DEL", "lock:gone");
            assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
            assertThat(lease).hasToString("Lease on exclusive lock 'gone' (lost)");
        } finally {
            logging.setLogLevel("io.github.redislock", null);
        }

        assertThat(output)
                .containsSubsequence(
                        "is requested", "was acquired", "was busy", "was released", "'gone'", "was lost after")
                .contains("thread '" + Thread.currentThread().getName() + "'")
                .doesNotContain("a\nb");
    }
}
