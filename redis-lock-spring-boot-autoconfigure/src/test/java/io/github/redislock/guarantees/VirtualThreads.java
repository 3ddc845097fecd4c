package io.github.redislock.guarantees;

import static java.time.Duration.ofMinutes;

import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Resources;
import io.github.redislock.fixtures.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Lets virtual threads contend from a cold start, and prints how many were served and where any was pinned. */
final class VirtualThreads {

    private VirtualThreads() {}

    public static void main(String[] args) throws Exception {
        Path events = Files.createTempFile("pinning", ".jfr");
        try (Resources resources = new Resources();
                Recording recording = new Recording()) {
            recording.enable("jdk.VirtualThreadPinned").withoutThreshold().withStackTrace();
            recording.start();
            RedisLockTemplate locks = resources.add(new RedisLockTemplate(
                    resources.add(new LettuceConnectionFactory(RedisServer.HOST, Integer.parseInt(args[0])))));
            System.out.println("served " + contend(locks));
            recording.dump(events);
            System.out.println("pinned "
                    + RecordingFile.readAllEvents(events).stream()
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

    /** The engine's frame in a pinned thread. The JVM pins any thread that loads or initialises a class, so those do not count. */
    private static Stream<String> culprit(RecordedEvent event) {
        List<String> frames = event.getStackTrace().getFrames().stream()
                .map(frame -> frame.getMethod().getType().getName() + "."
                        + frame.getMethod().getName())
                .toList();
        boolean loadsAClass = frames.stream()
                        .anyMatch(frame -> frame.matches(".*(<clinit>|\\.loadClass|MethodHandleNatives\\.link.*)"))
                || (event.hasField("pinnedReason")
                        && event.getString("pinnedReason").matches(".*(initialization|clinit).*"));
        return loadsAClass
                ? Stream.empty()
                : frames.stream()
                        .filter(frame -> frame.startsWith("io.github.redislock.internal"))
                        .limit(1);
    }
}
