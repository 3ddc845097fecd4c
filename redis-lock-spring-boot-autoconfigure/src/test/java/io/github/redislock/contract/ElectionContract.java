package io.github.redislock.contract;

import static io.github.redislock.contract.Scene.MOMENT;
import static io.github.redislock.contract.Scene.SHORT_TTL;
import static io.github.redislock.contract.Waits.eventually;
import static io.github.redislock.contract.Waits.result;
import static io.github.redislock.contract.Waits.throughout;
import static io.github.redislock.contract.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.Candidacy;
import io.github.redislock.LeaderListener;
import io.github.redislock.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Leader election. */
interface ElectionContract {

    @Scenario
    default void leaderThatWithdrawsIsDeposedBeforeItsSuccessorIsElected(Scene s) {
        List<String> history = new CopyOnWriteArrayList<>();
        Candidate a = new Candidate("a", history);
        Candidate b = new Candidate("b", history);
        Candidacy first = s.a.lock(s.name).elect(a);
        eventually(() -> assertThat(history).containsExactly("a elected"));
        long firstToken = a.lease().fencingToken();
        try (Candidacy second = s.b.lock(s.name).elect(b)) {
            s.awaitQueued(1);
            assertThat(first.isLeader()).isTrue();
            assertThat(second.isLeader()).isFalse();
            first.close();
            assertThat(first.isLeader()).isFalse();
            eventually(() -> assertThat(history).containsExactly("a elected", "a deposed", "b elected"));
            assertThat(b.lease().fencingToken()).isGreaterThan(firstToken);
        }
        eventually(() -> assertThat(history).endsWith("b deposed"));
    }

    @Scenario
    default void candidateOutwaitsTheLocksWaitLimit(Scene s) throws Exception {
        Lease lease = s.a.acquire(s.name);
        try (Candidacy candidacy =
                s.b.lock(s.name).waitUpTo(Duration.ZERO).elect(new Candidate("b", new ArrayList<>()))) {
            throughout(MOMENT, () -> assertThat(candidacy.isLeader()).isFalse());
            lease.close();
            until("b leads", candidacy::isLeader);
        }
    }

    @Scenario
    default void candidateThatWithdrawsWhileWaitingHearsNothing(Scene s) throws Exception {
        List<String> history = new CopyOnWriteArrayList<>();
        try (Lease lease = s.a.acquire(s.name);
                Candidacy candidacy = s.b.lock(s.name).elect(new Candidate("b", history))) {
            s.awaitQueued(1);
        }
        throughout(MOMENT, () -> assertThat(history).isEmpty());
    }

    @Scenario
    default void deposedLeaderStandsAgain(Scene s) {
        List<String> history = new CopyOnWriteArrayList<>();
        Candidate a = new Candidate("a", history);
        try (Candidacy candidacy = s.a.lock(s.name).ttl(SHORT_TTL).elect(a)) {
            eventually(() -> assertThat(history).containsExactly("a elected"));
            s.store.delete(s.key);
            eventually(() -> assertThat(history).containsExactly("a elected", "a deposed", "a elected"));
        }
    }

    @Scenario
    default void revokedLeaderIsDeposedBeforeItsSuccessorIsElected(Scene s) {
        List<String> history = new CopyOnWriteArrayList<>();
        try (Candidacy first = s.a.lock(s.name).ttl(SHORT_TTL).elect(new Candidate("a", history))) {
            until("a leads", first::isLeader);
            try (Candidacy second = s.b.lock(s.name).elect(new Candidate("b", history))) {
                s.awaitQueued(1);
                assertThat(s.b.revoke(s.name, s.holder().token())).isTrue();
                eventually(() -> assertThat(history).hasSize(3));
                assertThat(history).startsWith("a elected", "a deposed");
                assertThat(first.isLeader() && second.isLeader()).isFalse();
            }
        }
    }

    @Scenario
    default void lockIsKeptUntilDeposedReturns(Scene s) throws Exception {
        CompletableFuture<String> valueWhileStopping = new CompletableFuture<>();
        CountDownLatch elected = new CountDownLatch(1);
        LeaderListener slowToStop = new LeaderListener() {
            @Override
            public void elected(Lease lease) {
                elected.countDown();
            }

            @Override
            public void deposed() {
                LockSupport.parkNanos(MOMENT.toNanos());
                valueWhileStopping.complete(s.value());
            }
        };
        try (Candidacy candidacy = s.a.lock(s.name).elect(slowToStop)) {
            until("a leads", () -> elected.getCount() == 0);
        }
        assertThat(result(valueWhileStopping)).isNotNull();
    }

    @Scenario
    default void listenerThatThrowsEndsItsTerm(Scene s) {
        List<String> history = new CopyOnWriteArrayList<>();
        LeaderListener failsOnce = new LeaderListener() {
            @Override
            public void elected(Lease lease) {
                history.add("elected");
                if (history.size() == 1) {
                    throw new IllegalStateException("could not start");
                }
            }

            @Override
            public void deposed() {
                history.add("deposed");
            }
        };
        try (Candidacy candidacy = s.a.lock(s.name).elect(failsOnce)) {
            eventually(() -> assertThat(history).containsExactly("elected", "deposed", "elected"));
        }
    }
}
