package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.history.Event;
import io.github.redislock.faultrun.history.Event.Done;
import io.github.redislock.faultrun.history.Event.Ended;
import io.github.redislock.faultrun.history.Event.Logged;
import io.github.redislock.faultrun.history.Event.Misbehaved;
import io.github.redislock.faultrun.history.Event.Ready;
import io.github.redislock.faultrun.history.EventFormat;
import io.github.redislock.faultrun.history.Recorder;
import io.github.redislock.faultrun.worker.Worker;
import io.github.redislock.fixtures.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One life of a worker, seen from outside. */
final class WorkerProcess implements AutoCloseable {
    private final String name;
    private final Recorder recorder;
    private final ChildJvm jvm;
    private final Thread reader = new Thread(this::read);
    private final Set<String> done = ConcurrentHashMap.newKeySet();
    private volatile boolean ready;
    private volatile boolean mayEnd;

    WorkerProcess(String name, Recorder recorder, String classPath, List<String> args) {
        this.name = name;
        this.recorder = recorder;
        List<String> options =
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx96m", "-XX:-UsePerfData", "-cp", classPath);
        jvm = ChildJvm.start(
                options,
                Worker.class,
                Stream.concat(Stream.of(name), args.stream()).toArray(String[]::new));
        reader.setDaemon(true);
        reader.start();
    }

    String name() {
        return name;
    }

    boolean isAlive() {
        return jvm.isAlive();
    }

    boolean isReady() {
        return ready;
    }

    void stopFor(Duration time) {
        jvm.freeze();
        Waits.sleep(time);
        jvm.thaw();
    }

    void order(String step) {
        mayEnd = step.equals(Worker.CLOSE);
        jvm.send(step);
    }

    boolean hasDone(String step) {
        return done.contains(step);
    }

    private void read() {
        for (Optional<String> line = nextLine(); line.isPresent(); line = nextLine()) {
            String text = line.get();
            Event event = EventFormat.read(text).orElseGet(() -> new Logged(System.nanoTime(), name, text));
            recorder.add(event);
            if (event instanceof Ready) {
                ready = true;
            } else if (event instanceof Done step) {
                done.add(step.step());
            }
        }
        if (!mayEnd) {
            recorder.add(new Misbehaved(System.nanoTime(), name, "the process ended by itself"));
        }
    }

    private Optional<String> nextLine() {
        return jvm.pollLine(Duration.ofDays(1));
    }

    /** Kills the process. */
    @Override
    public void close() {
        mayEnd = true;
        recorder.add(new Ended(System.nanoTime(), name));
        jvm.kill();
        Waits.until(name + "'s last lines are read", () -> !reader.isAlive());
    }
}
