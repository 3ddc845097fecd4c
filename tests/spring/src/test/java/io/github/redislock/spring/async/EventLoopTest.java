package io.github.redislock.spring.async;

import static io.github.redislock.spring.TestRedis.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Lease;
import io.github.redislock.LockBusyException;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import io.github.redislock.autoconfigure.RedisLockedAutoConfiguration;
import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.reactor.ReactorLocks;
import io.github.redislock.spring.TestRedis;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingOperationError;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Watches Reactor's and Netty's threads with BlockHound, in another JVM as it cannot be removed again. */
class EventLoopTest {

    @Test
    void noEventLoopBlocks() {
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-XX:+AllowRedefinitionToAddDeleteMethods");
        try (RedisServer server = RedisServer.start();
                ChildJvm child = ChildJvm.start(options, Application.class, String.valueOf(server.port()))) {
            assertThat(child.awaitLine("locking:")).isEqualTo("locking: []");
            assertThat(child.awaitLine("parking:")).contains("Blocking call");
        }
    }

    static final class Application {
        private static final Queue<Error> blocked = new ConcurrentLinkedQueue<>();

        private Application() {}

        public static void main(String[] args) {
            // Collected, not thrown: the lock would take a thrown error for a failure of Redis, and try again.
            BlockHound.install(builder -> builder.blockingMethodCallback(method -> {
                if (!isConnecting() && !isInLettucesWriteMutex()) {
                    blocked.add(new BlockingOperationError(method));
                }
            }));
            int port = Integer.parseInt(args[0]);
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            context.register(RedisLockedAutoConfiguration.class, Work.class);
            context.registerBean(RedisLockTemplate.class, () -> new RedisLockTemplate(TestRedis.connect(port)));
            context.refresh();
            Work work = context.getBean(Work.class);
            RedisLockOperations locks = context.getBean(RedisLockOperations.class);
            RedisLockOperations rival = new RedisLockTemplate(TestRedis.connect(port));
            Mono<Long> pause = Mono.delay(Duration.ofMillis(1));

            onEventLoops(i -> work.locked(new Id(i), pause));
            onEventLoops(i -> i % 2 == 0
                    ? work.locked(new Id(0), pause)
                    : ReactorLocks.mono(rival.lock("work:0"), lease -> pause));
            onEventLoops(i -> work.locked(new Id(i % 4), Mono.never()).timeout(Duration.ofMillis(i), pause));
            onEventLoops(i -> work.locked(new Id(i), pause.then(Mono.error(new ArithmeticException())))
                    .onErrorComplete(ArithmeticException.class));
            onEventLoops(i ->
                    ReactorLocks.mono(locks.lock("fenced").fenced(), lease -> pause.map(tick -> lease.fencingToken())));
            onEventLoops(i -> ReactorLocks.mono(locks.readLock("read"), lease -> pause));
            onEventLoops(i -> ReactorLocks.mono(locks.semaphore("permits", 3), lease -> pause));
            onEventLoops(i -> ReactorLocks.mono(locks.lockAll(List.of("all", "all" + i)), lease -> pause));
            onEventLoops(i -> Mono.fromFuture(locks.lock("handle").acquireAsync())
                    .delayUntil(lease -> pause)
                    .flatMap(lease -> Mono.fromFuture(lease.closeAsync())));
            try (Lease held = rival.acquire("busy")) {
                onEventLoops(i -> ReactorLocks.mono(locks.lock("busy").waitUpTo(Duration.ofMillis(i)), lease -> pause)
                        .onErrorComplete(LockBusyException.class));
            }
            blocked.stream().limit(3).forEach(Error::printStackTrace);
            System.out.println("locking: " + blocked);

            pause.doOnNext(tick -> LockSupport.parkNanos(1)).block(PATIENCE);
            System.out.println("parking: " + blocked);
        }

        /** Opening a connection makes Lettuce and the JDK read files once, on the lock's own Netty threads. */
        private static boolean isConnecting() {
            return !Schedulers.isInNonBlockingThread() && isCalledFrom(RedisClient.class.getName());
        }

        /** Every Lettuce command counts itself under this mutex. Two threads that meet there make one of them park. */
        private static boolean isInLettucesWriteMutex() {
            return isCalledFrom("io.lettuce.core.protocol.SharedLock");
        }

        private static boolean isCalledFrom(String className) {
            return StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().equals(className)));
        }

        private static void onEventLoops(IntFunction<Mono<?>> call) {
            Flux.range(0, 40)
                    .flatMap(i -> Mono.defer(() -> call.apply(i)).subscribeOn(Schedulers.parallel()))
                    .blockLast(PATIENCE);
        }
    }

    public record Id(int number) {}

    static class Work {
        @RedisLocked(name = "work", key = "#id.number")
        Mono<Long> locked(Id id, Mono<Long> body) {
            return body;
        }
    }
}
