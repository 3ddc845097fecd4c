package io.github.redislock.faultrun.history;

import io.github.redislock.faultrun.history.Event.Held;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the events of a run from any thread, and keeps a copy in a file. */
public final class Recorder implements AutoCloseable {
    private final List<Event> events = new ArrayList<>();
    private final Map<String, Long> lastHeld = new HashMap<>();
    private final PrintWriter file;

    public Recorder(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        this.file = new PrintWriter(Files.newBufferedWriter(file));
    }

    public synchronized void add(Event event) {
        events.add(event);
        file.println(EventFormat.write(event));
        if (event instanceof Held held) {
            lastHeld.merge(held.name(), held.time(), Math::max);
        }
    }

    public synchronized boolean wasHeldAfter(String name, long time) {
        return lastHeld.getOrDefault(name, time) > time;
    }

    public synchronized History history() {
        return new History(events);
    }

    @Override
    public void close() {
        file.close();
    }
}
