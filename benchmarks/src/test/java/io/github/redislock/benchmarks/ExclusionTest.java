package io.github.redislock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ExclusionTest {

    @ParameterizedTest
    @EnumSource
    void aLockThatExcludesOnlyWithinAnInstanceFailsTheRound(Mode mode) {
        assertThatIllegalStateException()
                .isThrownBy(() -> run(mode, instance -> admitting(1)))
                .withMessageContaining("Exclusion broken");
    }

    @ParameterizedTest
    @EnumSource
    void aSoundLockPasses(Mode mode) throws Exception {
        Client client = admitting(mode == Mode.SEMAPHORE ? Mode.PERMITS : 1);

        assertThat(run(mode, instance -> client).get(Metric.RATE)).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "EXCLUSIVE, 1, EXCLUSIVE",
        "READ, 1000, WRITE",
        "READ, 1, WRITE",
        "WRITE, 1, READ",
        "SEMAPHORE, 4, SEMAPHORE"
    })
    void oneHolderTooManyIsEnough(Mode held, int holders, Mode intruder) {
        Exclusion exclusion = new Exclusion(1);
        for (int i = 0; i < holders; i++) {
            exclusion.enter(0, held);
        }
        exclusion.verify();

        exclusion.enter(0, intruder);
        exclusion.leave(0, intruder);

        assertThatIllegalStateException().isThrownBy(exclusion::verify).withMessageContaining("1 overlaps");
    }

    @Test
    void takingAHeldLockFailsTheRound() {
        Client careless = new Client() {
            @Override
            public void hold(Request request, Runnable work) {
                work.run();
            }

            @Override
            public boolean tryAcquire(String name) {
                return true;
            }
        };

        assertThatIllegalStateException()
                .isThrownBy(() -> new FailingTry(Topology.LOOPBACK).run(round(instance -> careless)))
                .withStackTraceContaining("Exclusion broken");
    }

    private static Map<Metric, Double> run(Mode mode, IntFunction<Client> instances) throws Exception {
        return Load.contended(mode, 16, 1, Keys.shared(mode.names()), 5, 0).run(round(instances));
    }

    private static Workload.Round round(IntFunction<Client> instances) {
        return new Workload.Round(new Address(Topology.LOOPBACK, 0, 0), instances, Duration.ofMillis(500));
    }

    private static Client admitting(int holders) {
        Semaphore semaphore = new Semaphore(holders);
        return (request, work) -> {
            semaphore.acquire();
            work.run();
            semaphore.release();
        };
    }
}
