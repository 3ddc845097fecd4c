package io.github.redislock.guarantees;

import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.until;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.contract.Scenario;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs the examples of {@code docs/locks.md}. */
class LocksManualTest extends OwnServer {

    private final RedisLockTemplate locks = direct();
    private final Work work = new Work();

    @Scenario
    void firstExample() {
        Work accounts = work;
        long id = 7;
        long amount = 5;

        long balance = locks.execute("account:" + id, lease -> accounts.credit(id, amount));

        assertThat(balance).isEqualTo(amount);
        assertThat(work.steps).containsExactly("credit 7 under [lock:account:7]");
    }

    @Scenario
    void options() {
        Work images = work;
        long id = 7;

        try (Lease lease = locks.lock("item:" + id)
                .waitUpTo(ofSeconds(5))
                .holdAtMost(ofMinutes(3))
                .acquire()) {
            images.replace(id, lease.fencingToken());
        }

        assertThat(work.steps).containsExactly("replace 7 under [lock:item:7]");
    }

    @Scenario
    void readLocksSemaphoresAndSeveralNames() {
        Work catalog = work;
        Work reports = work;
        Work accounts = work;
        long from = 2;
        long to = 1;

        locks.readLock("catalog").run(lease -> catalog.export());
        locks.semaphore("reports", 3).run(lease -> reports.render());
        locks.lockAll(List.of("account:" + from, "account:" + to)).run(lease -> accounts.transfer(from, to));

        assertThat(work.steps)
                .containsExactly(
                        "export under [lock:catalog]",
                        "render under [lock:reports]",
                        "2 to 1 under [lock:account:1, lock:account:2]");
    }

    @Scenario
    void severalPermits() {
        Work reports = work;

        locks.semaphore("reports", 3).weight(2).run(lease -> reports.render());

        assertThat(work.steps)
                .singleElement()
                .asString()
                .startsWith("render under [")
                .contains("lock:reports");
    }

    @Scenario
    void leaderElection() {
        Work relay = work;

        Candidacy candidacy = locks.lock("relay").elect(new LeaderListener() {
            @Override
            public void elected(Lease lease) {
                relay.start(lease.fencingToken());
            }

            @Override
            public void deposed() {
                relay.stop();
            }
        });

        until("the relay runs", () -> !work.steps.isEmpty());
        candidacy.close();
        eventually(() -> assertThat(work.steps).containsExactly("start under [lock:relay]", "stop under [lock:relay]"));
    }

    /** Notes which locks Redis has at each step. */
    private final class Work {

        final List<String> steps = new CopyOnWriteArrayList<>();

        long credit(long id, long amount) {
            note("credit " + id);
            return amount;
        }

        void replace(long id, long token) {
            assertThat(token).isPositive();
            note("replace " + id);
        }

        void export() {
            note("export");
        }

        void render() {
            note("render");
        }

        void transfer(long from, long to) {
            note(from + " to " + to);
        }

        void start(long token) {
            assertThat(token).isPositive();
            note("start");
        }

        void stop() {
            note("stop");
        }

        private void note(String step) {
            List<String> locked = ((List<?>) redis.command("KEYS", "*"))
                    .stream()
                            .map(String::valueOf)
                            .filter(key -> !key.contains("\ufffd"))
                            .sorted()
                            .toList();
            steps.add(step + " under " + locked);
        }
    }
}
