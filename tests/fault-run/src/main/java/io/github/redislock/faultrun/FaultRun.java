package io.github.redislock.faultrun;

import io.github.redislock.faultrun.check.Progress;
import io.github.redislock.faultrun.fault.Build;
import io.github.redislock.faultrun.fault.Fault;
import io.github.redislock.faultrun.fault.Schedule;
import io.github.redislock.faultrun.fault.Stage;
import io.github.redislock.faultrun.fault.Waits;
import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Due;
import io.github.redislock.faultrun.history.Event.RoundOver;
import io.github.redislock.faultrun.history.Leftovers;
import io.github.redislock.faultrun.history.Recorder;
import io.github.redislock.faultrun.history.StallWatch;
import io.github.redislock.faultrun.worker.Route.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One run on one topology: rounds of faults, each followed by a wait for progress. */
record FaultRun(Topology topology, long seed, Build build, Path historyFile) {

    /** Two heartbeats, in which workers learn that the new primary has a replica again. */
    private static final Duration AFTER_FAILOVER = Duration.ofSeconds(2);

    /** The order of service can be judged only while several workers are undisturbed. */
    private static final Duration LULL = Duration.ofSeconds(4);

    private static final int ROUNDS_BETWEEN_LULLS = 10;

    /** Injects at least this many faults, and then winds down. */
    Result inject(int faults) throws IOException {
        return inject(faults, recorder -> false);
    }

    /** Also ends, with no winding down, after the first round whose history shows enough. */
    Result inject(int faults, Predicate<Recorder> enough) throws IOException {
        return inject(faults, new Schedule(topology, seed)::nextRound, enough);
    }

    /** Plays just these rounds, and then winds down. */
    Result inject(List<List<List<Fault>>> rounds) throws IOException {
        int faults = rounds.stream().flatMap(List::stream).mapToInt(List::size).sum();
        return inject(faults, rounds.iterator()::next, recorder -> false);
    }

    private Result inject(int faults, Supplier<List<List<Fault>>> schedule, Predicate<Recorder> enough)
            throws IOException {
        try (Recorder recorder = new Recorder(historyFile);
                StallWatch watch = new StallWatch(Event.RUN, recorder::add);
                Stage stage = new Stage(topology, seed, build, recorder)) {
            stage.awaitWorkers();
            stage.awaitTrafficOnLinks();

            boolean going = awaitProgress(stage, recorder);
            for (int injected = 0, round = 0; going && injected < faults; round++) {
                if (round % ROUNDS_BETWEEN_LULLS == 0) {
                    Waits.sleep(LULL);
                }
                List<List<Fault>> lanes = schedule.get();
                going = play(lanes, stage, recorder) && !enough.test(recorder);
                injected += lanes.stream().mapToInt(List::size).sum();
            }
            if (going) {
                stage.awaitWorkers();
                awaitProgress(stage, recorder);
                stage.windDown();
            }
            return new Result(this, recorder.history());
        }
    }

    private static boolean play(List<List<Fault>> lanes, Stage stage, Recorder recorder) {
        CompletableFuture.allOf(lanes.stream()
                        .map(lane ->
                                CompletableFuture.runAsync(() -> play(lane, stage), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        stage.restartKilledWorkers();
        boolean resumed = awaitProgress(stage, recorder);
        if (lanes.stream().flatMap(List::stream).anyMatch(fault -> fault.kind().isFailover())) {
            Waits.sleep(AFTER_FAILOVER);
        }
        recorder.add(new RoundOver(System.nanoTime()));
        return resumed;
    }

    private static void play(List<Fault> lane, Stage stage) {
        for (Fault fault : lane) {
            Waits.sleep(fault.after());
            stage.inject(fault);
        }
    }

    /** It waits past the limit, to tell a slow recovery from none. */
    private static boolean awaitProgress(Stage stage, Recorder recorder) {
        long calm = System.nanoTime();
        List<String> names = stage.namesInUse();
        names.forEach(name -> recorder.add(new Due(calm, name)));
        return Leftovers.after(
                        Progress.LIMIT.multipliedBy(3),
                        () -> names.stream()
                                .filter(name -> !recorder.wasHeldAfter(name, calm))
                                .toList())
                .isEmpty();
    }
}
