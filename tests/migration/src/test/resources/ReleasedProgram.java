import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.RedisLocked;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.StringRedisTemplate;

/**
 * An application as the released manual describes it. RollingDeployTest compiles it against the released library, and runs
 * it on that and on today's. It does what each line of its input says, and answers "done".
 */
@EnableAutoConfiguration
public class ReleasedProgram {

    private static final int HAND_OFFS = 20;
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final String INSTANCE = UUID.randomUUID().toString();

    private static RedisLockOperations locks;
    private static StringRedisTemplate redis;
    private static Annotated annotated;
    private static final List<Lease> held = new ArrayList<>();

    public static class Annotated {
        @RedisLocked(name = "annotation", key = "#id", waitUpTo = "60s")
        public void run(int id, Runnable work) {
            work.run();
        }
    }

    @Bean
    static Annotated annotated() {
        return new Annotated();
    }

    public static void main(String[] args) throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(ReleasedProgram.class, args)) {
            locks = context.getBean(RedisLockTemplate.class);
            redis = context.getBean(StringRedisTemplate.class);
            annotated = context.getBean(Annotated.class);
            System.out.println("done " + RedisLockTemplate.class.getProtectionDomain().getCodeSource().getLocation());
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                try {
                    System.out.println("done " + obey(order.split(" ")));
                } catch (Exception e) {
                    e.printStackTrace();
                    System.out.println("done " + e);
                }
            }
        }
    }

    private static Object obey(String[] order) throws Exception {
        switch (order[0]) {
            case "permit":
                return locks.semaphore(order[1], 3).tryAcquire().map(held::add).orElse(false);
            case "rest":
                return locks.lock(order[1]).holdAtLeast(Duration.ofMinutes(10)).tryRun(lease -> {});
            case "free":
                held.remove(0).close();
                return true;
            default:
                race(order[1]);
                return true;
        }
    }

    /** Goes on until the lock has passed between the instances often enough. */
    private static void race(String kind) throws Exception {
        List<Callable<Object>> callers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            int thread = i;
            callers.add(() -> {
                while (!redis.hasKey(kind + ":over")) {
                    take(kind, thread);
                }
                return null;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        for (Future<Object> caller : threads.invokeAll(callers)) {
            caller.get();
        }
        threads.shutdown();
    }

    private static void take(String kind, int thread) throws Exception {
        RedisLock lock = locks.lock(kind).waitUpTo(WAIT);
        Runnable alone = () -> work(kind, 1, 1);
        switch (kind) {
            case "exclusive" -> lock.run(lease -> alone.run());
            case "annotation" -> annotated.run(7, alone);
            case "async" -> lock.executeAsync(lease -> CompletableFuture.runAsync(alone)).join();
            case "fenced" -> (thread == 0 ? lock : lock.fenced()).run(lease -> {
                alone.run();
                String last = redis.opsForValue().getAndSet("token", "" + lease.fencingToken());
                if (last != null && Long.parseLong(last) >= lease.fencingToken()) {
                    redis.opsForList().rightPush("violations", last + " came before " + lease.fencingToken());
                }
            });
            case "lockAll" ->
                locks.lockAll(List.of(kind, kind + thread)).waitUpTo(WAIT).run(lease -> alone.run());
            case "readWrite" -> {
                // A writer weighs as much as all the readers that there could be.
                (thread == 0 ? lock : locks.readLock(kind).waitUpTo(WAIT))
                        .run(lease -> work(kind, thread == 0 ? 100 : 1, 100));
            }
            case "semaphore" -> locks.semaphore(kind, 2).waitUpTo(WAIT).run(lease -> work(kind, 1, 2));
            case "javaLock" -> {
                Lock view = lock.asJavaLock();
                view.lock();
                try {
                    alone.run();
                } finally {
                    view.unlock();
                }
            }
            case "barePair" -> {
                String id = UUID.randomUUID().toString();
                if (thread == 0) {
                    lock.run(lease -> alone.run());
                    LockSupport.parkNanos(20_000_000);
                } else if (locks.tryLock(kind, id, WAIT)) {
                    alone.run();
                    locks.unlock(kind, id);
                }
            }
            case "election" -> {
                CompletableFuture<Object> served = new CompletableFuture<>();
                try (Candidacy candidacy = locks.lock(kind).elect(new LeaderListener() {
                    @Override
                    public void elected(Lease lease) {
                        alone.run();
                        served.complete(true);
                    }

                    @Override
                    public void deposed() {}
                })) {
                    served.get();
                }
            }
            default -> throw new IllegalArgumentException(kind);
        }
    }

    private static void work(String kind, int weight, int room) {
        long inside = redis.opsForValue().increment(kind + ":inside", weight);
        if (inside > room) {
            redis.opsForList().rightPush("violations", kind + " had " + inside + " inside");
        }
        if (!INSTANCE.equals(redis.opsForValue().getAndSet(kind + ":last", INSTANCE))
                && redis.opsForValue().increment(kind + ":hand-offs") >= HAND_OFFS) {
            redis.opsForValue().set(kind + ":over", "");
        }
        LockSupport.parkNanos(2_000_000);
        redis.opsForValue().decrement(kind + ":inside", weight);
    }
}
