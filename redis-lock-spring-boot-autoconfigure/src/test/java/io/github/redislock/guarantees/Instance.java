package io.github.redislock.guarantees;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Resources;
import io.github.redislock.contract.Task;
import io.github.redislock.deployment.Client;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** An application in a JVM of its own. It does what each line of its input says, and answers "done". */
final class Instance {

    private final RedisLockTemplate locks;
    private final StringRedisTemplate data;
    private final List<Lease> leases = new ArrayList<>();

    private Instance(RedisConnectionFactory factory, RedisLockTemplate locks) {
        this.locks = locks;
        this.data = new StringRedisTemplate(factory);
    }

    public static void main(String[] args) throws Exception {
        try (Resources resources = new Resources()) {
            RedisConnectionFactory factory =
                    resources.add(Client.valueOf(args[0]).to(Integer.parseInt(args[1])));
            Instance instance = new Instance(factory, OwnServer.warm(resources.add(new RedisLockTemplate(factory))));
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                System.out.println("done " + instance.obey(order));
            }
        }
    }

    private Object obey(String order) throws Exception {
        switch (order) {
            case "add locked" -> Task.race(4, 25, thread -> locks.run("counter", lease -> add("locked")));
            case "add unlocked" -> Task.race(4, 25, thread -> add("unlocked"));
            case "hold" -> {
                Stream.of(
                                locks.lock("exclusive"),
                                locks.readLock("read"),
                                locks.semaphore("permit", 2),
                                locks.lock("job").holdAtLeast(ofMinutes(10)))
                        .forEach(lock -> leases.add(lock.ttl(ofSeconds(2)).acquire()));
                return leases.get(0).fencingToken();
            }
            case "held?" -> {
                return leases.stream().limit(3).anyMatch(Lease::isHeld);
            }
            default -> throw new IllegalArgumentException(order);
        }
        return order;
    }

    private void add(String counter) throws InterruptedException {
        String read = data.opsForValue().get(counter);
        Thread.sleep(1);
        data.opsForValue().set(counter, Integer.toString(read == null ? 1 : Integer.parseInt(read) + 1));
    }
}
