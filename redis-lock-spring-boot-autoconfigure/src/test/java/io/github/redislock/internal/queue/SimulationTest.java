package io.github.redislock.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.internal.queue.Referee.Rule;
import io.github.redislock.internal.queue.Simulation.Trouble;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The guarantees hold in seeded simulations, and the referee catches bugs that are planted in the scripts. */
@ExtendWith(OutputCaptureExtension.class)
class SimulationTest {

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void withoutFaultsNothingFailsOrLingers(int seed, CapturedOutput output) {
        Simulation simulation = simulate(seed, Trouble.NONE, output);

        assertThat(simulation.outcomes).hasAtLeastOneElementOfType(Outcome.Busy.class);
        assertThat(simulation.outcomes).noneMatch(Outcome.Unavailable.class::isInstance);
        assertThat(simulation.redis.messages).isPositive();
        assertThat(simulation.redis.server.keyCount()).isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void underFaultsTheGuaranteesHold(int seed, CapturedOutput output) {
        for (Trouble trouble : new Trouble[] {Trouble.LOSSY_LINKS, Trouble.SHORT_PAUSES, Trouble.PUBLISH_REFUSED}) {
            assertThat(simulate(seed, trouble, output).outcomes).hasAtLeastOneElementOfType(Outcome.Granted.class);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whileReplicationIsStalledEveryCallIsUnavailable(int seed, CapturedOutput output) {
        assertThat(simulate(seed, Trouble.STALLED_REPLICATION, output).outcomes)
                .allMatch(outcome -> outcome == null || outcome instanceof Outcome.Unavailable);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void releasedScriptsAndTodaysHandLocksToEachOther(int seed, CapturedOutput output) {
        Simulation simulation = simulate(seed, Trouble.ROLLING_DEPLOY, output);

        assertThat(simulation.redis.releasedCalls).isPositive();
        assertThat(simulation.outcomes).noneMatch(Outcome.Unavailable.class::isInstance);
        assertThat(simulation.redis.server.keyCount()).isZero();
    }

    @Test
    void catchesAGrantThatIsShorterThanItsTtl() {
        assertCaught(
                Rule.NO_LOSS_IN_A_SHORT_PAUSE, Trouble.SHORT_PAUSES, "full and waiter.ttl or math.min", "math.min");
    }

    @Test
    void catchesAReaderThatPassesAWaitingWriter() {
        assertCaught(Rule.NOBODY_IS_OVERTAKEN, Trouble.NONE, "if behind then", "if false then");
    }

    @Test
    void catchesABusyAnswerThatReplicasDidNotAcknowledge() {
        assertCaught(Rule.BUSY_NEEDS_A_HOLDER, Trouble.STALLED_REPLICATION, "ARGV[4], 'w'", "ARGV[4], 'never'");
    }

    @Test
    void catchesALockAllThatTakesABusyName() {
        assertCaught(Rule.REDIS_HAS_WHAT_IS_COUNTED_ON, Trouble.NONE, "if left > longest then", "if false then");
    }

    private static void assertCaught(Rule rule, Trouble trouble, String right, String wrong) {
        assertThat(IntStream.range(0, 40).anyMatch(seed -> {
                    Simulation simulation = new Simulation(seed, trouble);
                    simulation.redis.server.patch = script -> script.replace(right, wrong);
                    return simulation.run().referee.breaches.containsKey(rule);
                }))
                .as("%s is breached in some run", rule)
                .isTrue();
    }

    private static Simulation simulate(int seed, Trouble trouble, CapturedOutput output) {
        Simulation simulation = new Simulation(seed, trouble).run();

        assertThat(simulation.referee.breaches).as("breaches with %s", trouble).isEmpty();
        assertThat(output).doesNotContain("A step of the lock engine failed");
        assertThat(simulation.unfinished).isZero();
        assertThat(simulation.instances).allSatisfy(locks -> {
            assertThat(locks.namesInUse()
                            + locks.waiting()
                            + locks.placed.size()
                            + locks.jointContenders.size()
                            + locks.throttle.retrying.sum()
                            + locks.keeper().leases())
                    .isZero();
            assertThat(locks.isSettled()).isTrue();
        });
        return simulation;
    }
}
