package io.github.redislock.test;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.redislock.LockHolder;
import io.github.redislock.contract.LockContract;
import io.github.redislock.contract.Store;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.time.SystemClock;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The contract suite, with two engines that share one store in memory. */
class MemoryStoreContractTest extends LockContract {

    /** These read or write keys as only Redis has them. */
    private static final Set<String> NEED_KEYS = Set.of(
            "firstReaderGoesOnRenewingOnceASecondHasJoined",
            "foreignKeyOfAnotherTypeIsBusyAndNeverChanged",
            "foreignStringIsNeverChanged",
            "holderShowsAForeignKeyAsSuch",
            "keyPrefixIsPartOfTheLocksIdentity",
            "revokeGivesAKeyWithNoTtlTheConfiguredOne",
            "waiterNoticesAKeyDeletedByHand");

    /** These look at the queue between instances, which the store of a single instance does not have. */
    private static final Set<String> NEED_THE_QUEUE = Set.of(
            "acquireAsyncCompletesAfterTheRelease",
            "anyTextIsAName",
            "cancelledWaitLeavesTheQueue",
            "candidateThatWithdrawsWhileWaitingHearsNothing",
            "holdAtLeastDoesNotWaitUnlessAskedTo",
            "holderCountsTheCallersThatWaitInItsOwnInstance",
            "interruptedWaiterFailsWithItsFlagSetAndHoldsNothing",
            "javaLockThrowsInterruptedExceptionAndClearsTheFlag",
            "javaLockWaitsPastTheWaitLimitAndThroughAnInterrupt",
            "leaderThatWithdrawsIsDeposedBeforeItsSuccessorIsElected",
            "lockAllTakesAgainANameThatItLostWhileItWaited",
            "lockAllThatIsInterruptedMidwayHoldsNothing",
            "nestedReadPassesAWaitingWriter",
            "releaserCannotOvertakeAWaitingInstance",
            "revokedLeaderIsDeposedBeforeItsSuccessorIsElected",
            "semaphoreGrantsItsPermitsWithNoSetUp",
            "smallRequestsDoNotStarveALargeOne",
            "tryFormsWaitOnlyWhenAskedTo",
            "waiterGetsTheLockAtItsFullTtl",
            "waitingWriterStopsNewReaders",
            "writerThatGivesUpLetsTheReadersBehindItIn");

    private final MemoryStore memory = new MemoryStore();
    private final Iterator<String> applications = List.of("a", "b").iterator();

    @BeforeEach
    void leaveOutWhatNeedsRedis(TestInfo test) {
        String scenario = test.getTestMethod().orElseThrow().getName();
        assumeFalse(NEED_KEYS.contains(scenario) || NEED_THE_QUEUE.contains(scenario));
    }

    @Override
    protected RedisConnectionFactory connectionFactory() {
        var settings = settings().applicationName(applications.next()).build();
        return new NoRedis(memory, new Engine(memory, new SystemClock(), settings, TestTransactions::others));
    }

    @Override
    protected Store store() {
        return new Store(new NoRedis(memory, null)) {
            @Override
            public String get(String key) {
                return holder(key).map(LockHolder::token).orElse(null);
            }

            @Override
            public long pttl(String key) {
                return holder(key)
                        .map(holder -> holder.ttl().orElseThrow().toMillis())
                        .orElse(-2L);
            }

            @Override
            public Set<String> keys(String prefix) {
                return memory.taken().stream()
                        .map(name -> "lock:" + name)
                        .filter(key -> key.startsWith(prefix) && get(key) != null)
                        .collect(Collectors.toSet());
            }

            @Override
            public boolean setIfAbsent(String key, String value, Duration ttl) {
                return memory.tryLock(lockKey(key), value, ttl.toNanos()).join();
            }

            @Override
            public void delete(String key) {
                memory.delete(lockKey(key).name());
            }
        };
    }

    private Optional<LockHolder> holder(String key) {
        return memory.holder(lockKey(key)).join();
    }

    private static LockKey lockKey(String key) {
        return new LockKey("lock:", key.substring("lock:".length()));
    }
}
