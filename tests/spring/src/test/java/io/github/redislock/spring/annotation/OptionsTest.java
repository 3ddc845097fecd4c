package io.github.redislock.spring.annotation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.RETURNS_SELF;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Each attribute reaches the option of its name, on an application's own {@link RedisLockOperations}. */
class OptionsTest {
    private final RedisLock lock = mock(RedisLock.class, RETURNS_SELF);

    @Test
    void everyOptionIsPassedOn() {
        call(Options::all);

        verify(lock).keyPrefix("p:");
        verify(lock).ttl(ofSeconds(1));
        verify(lock).autoRenew(false);
        verify(lock).waitUpTo(ofSeconds(2));
        verify(lock).retryInterval(ofMillis(3));
        verify(lock).maxAttempts(4);
        verify(lock).holdAtLeast(ofSeconds(5));
        verify(lock).holdAtMost(ofMinutes(6));
        verify(lock).holdUntilCommit(false);
        verify(lock).interruptOnLoss(true);
        verify(lock).fenced();
        verify(lock).unmapped();
        verify(lock).currentReads(true);
    }

    @Test
    void anOptionThatIsLeftOutIsNotSet() {
        call(Options::none);

        verifyNoMoreInteractions(lock);
    }

    @Test
    void skipWhenBusyKeepsTheWaitOfMaxAttempts() {
        call(Options::attempts);

        verify(lock).maxAttempts(3);
        verifyNoMoreInteractions(lock);
    }

    private void call(Consumer<Options> method) {
        RedisLockOperations locks = mock(RedisLockOperations.class);
        when(locks.lock("a")).thenReturn(lock);
        doReturn(null).when(lock).execute(any());
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RedisLockedAutoConfiguration.class))
                .withBean(RedisLockOperations.class, () -> locks)
                .withBean(Options.class)
                .run(context -> method.accept(context.getBean(Options.class)));
        verify(lock).execute(any());
        verify(lock).group("a");
    }

    static class Options {
        @RedisLocked(
                name = "${job.name:a}",
                unmapped = true,
                currentReads = true,
                keyPrefix = "p:",
                ttl = "${job.ttl:1s}",
                autoRenew = false,
                waitUpTo = "PT2S",
                retryInterval = "3ms",
                maxAttempts = 4,
                holdAtLeast = "5s",
                holdAtMost = "6M",
                holdUntilCommit = false,
                interruptOnLoss = true,
                fenced = true)
        void all() {}

        @RedisLocked("a")
        void none() {}

        @RedisLocked(name = "a", skipWhenBusy = true, maxAttempts = 3)
        void attempts() {}
    }
}
