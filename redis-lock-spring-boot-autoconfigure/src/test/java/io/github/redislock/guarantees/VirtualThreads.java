package io.github.redislock.guarantees;

import static java.time.Duration.ofMinutes;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Resources;
import io.github.redislock.deployment.Client;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Lets virtual threads contend from a cold start and again, and prints how many were served and where any was pinned. */
final class VirtualThreads {

    private static final String PINNED = "jdk.VirtualThreadPinned";

    private VirtualThreads() {}

    public static void main(String[] args) throws Exception {
        Path events = Files.createTempFile("pinning", ".jfr");
        try (Resources resources = new Resources();
                Recording recording = new Recording()) {

            RedisLockTemplate locks = resources.add(
                    new RedisLockTemplate(resources.add(Client.valueOf(args[0]).to(Integer.parseInt(args[1])))));
            int cold = contend(locks);
            // The JVM pins any thread that waits for a class to load, and the cold round had no uncontended call.
            OwnServer.warm(locks);
            recording.enable(PINNED).withoutThreshold().withStackTrace();
            recording.start();
            System.out.println("served " + cold + " and " + contend(locks));
            recording.dump(events);
            System.out.println("pinned "
                    + RecordingFile.readAllEvents(events).stream()
                            .filter(event -> event.getEventType().getName().equals(PINNED))
                            .flatMap(VirtualThreads::culprit)
                            .distinct()
                            .toList());
        } finally {
            Files.delete(events);
        }
    }

    private static int contend(RedisLockTemplate locks) throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        int[] counts = new int[10];
        for (int i = 0; i < 10_000; i++) {
            int counter = i % counts.length;
            threads.execute(
                    () -> locks.lock("n" + counter).waitUpTo(ofMinutes(1)).run(lease -> {
                        int read = counts[counter];
                        LockSupport.parkNanos(1);
                        counts[counter] = read + 1;
                    }));
        }
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.MINUTES);
        return IntStream.of(counts).sum();
    }

    /** The engine's topmost frame in a pinned thread. */
    private static Stream<String> culprit(RecordedEvent event) {
        return event.getStackTrace().getFrames().stream()
                .map(frame -> frame.getMethod().getType().getName() + "."
                        + frame.getMethod().getName())
                .filter(frame -> frame.startsWith("io.github.redislock.internal"))
                .limit(1);
    }
}
