package io.github.redislock.internal.guard;

import io.github.redislock.LockLostException;
import io.github.redislock.internal.Batches;
import io.github.redislock.internal.store.LockKey;
import io.github.redislock.internal.transaction.SpringTransaction;
import io.github.redislock.internal.transaction.TransactionGuard;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Reads each name's version once its lock is held, and increases it just before the commit if it is still the same. If
 * two transactions read the same version, only one can increase it. No row of the guard is locked before that step.
 */
final class GuardedTransaction implements TransactionGuard {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final GuardTable table;

    /** By hash. All transactions write in this order, so that they do not deadlock. */
    private final Map<String, Name> names = new TreeMap<>();

    /** The generations at the first read. Later ones would not protect the names that were read before them. */
    private @Nullable Generations generations;

    private @Nullable RuntimeException failure;

    /** {@code row} is null if the name had none; {@code next} is the version that this transaction will write. */
    private record Name(LockKey key, GuardTable.@Nullable Row row, long next) {
        static Name of(LockKey key, GuardTable.@Nullable Row row) {
            return new Name(key, row, row == null ? RANDOM.nextLong() >>> 2 : row.version() + 1);
        }

        @Nullable
        Long version() {
            return row == null ? null : row.version();
        }
    }

    GuardedTransaction(GuardTable table) {
        this.table = table;
    }

    @Override
    public void cover(List<LockKey> keys) {
        Map<String, LockKey> added = new HashMap<>();
        keys.forEach(key -> added.put(GuardTable.hash(key), key));
        added.keySet().removeIf(names::containsKey);
        Assert.state(
                TransactionSynchronizationManager.hasResource(table.dataSource()),
                "The commit guard cannot reach this transaction's JDBC connection");
        for (List<String> batch : Batches.of(List.copyOf(added.keySet()))) {
            GuardTable.Reading reading = table.read(batch);
            generations = Objects.requireNonNullElse(generations, reading.generations());
            batch.forEach(hash -> names.put(
                    hash,
                    Name.of(
                            Objects.requireNonNull(added.get(hash)),
                            reading.rows().get(hash))));
        }
    }

    /**
     * Delays a failure until the commit. If a listener threw it at the begin, Spring would leave the transaction open.
     */
    void failAtCommit(RuntimeException cause) {
        failure = cause;
    }

    @Override
    public void beforeCommit() {
        if (failure != null) {
            throw failure;
        }
        for (List<Map.Entry<String, Name>> batch : Batches.of(List.copyOf(names.entrySet()))) {
            try {
                if (write(batch, Objects.requireNonNull(generations)) < batch.size()) {
                    throw lost(batch);
                }
            } catch (ConcurrencyFailureException | DuplicateKeyException e) {
                LockLostException loss = lost(batch);
                loss.addSuppressed(e);
                throw loss;
            }
        }
    }

    private int write(List<Map.Entry<String, Name>> batch, Generations read) {
        List<Map.Entry<String, Long>> present = new ArrayList<>();
        List<Map.Entry<String, Long>> absent = new ArrayList<>();
        List<Map.Entry<String, Long>> perhapsCleaned = new ArrayList<>();
        for (Map.Entry<String, Name> each : batch) {
            GuardTable.Row row = each.getValue().row();
            Map.Entry<String, Long> next =
                    Map.entry(each.getKey(), each.getValue().next());
            if (row == null) {
                absent.add(next);
            } else {
                present.add(Map.entry(each.getKey(), row.version()));
                if (row.mayBeCleaned()) {
                    perhapsCleaned.add(next);
                }
            }
        }
        int raised = present.isEmpty() ? 0 : table.raise(present, read);
        if (raised < present.size()) {
            absent.addAll(perhapsCleaned);
        }
        return raised + (absent.isEmpty() ? 0 : table.insert(absent, read));
    }

    /** Passes the new versions to outer transactions, so that a nested one under the same lock causes no conflict. */
    @Override
    public void committed() {
        SpringTransaction.openGuards().forEach(guard -> {
            if (guard != this && guard instanceof GuardedTransaction outer && outer.sharesTableWith(this)) {
                names.forEach((hash, mine) -> outer.names.computeIfPresent(
                        hash,
                        (key, theirs) -> Objects.equals(theirs.version(), mine.version())
                                ? Name.of(theirs.key(), new GuardTable.Row(mine.next(), false))
                                : theirs));
            }
        });
    }

    private boolean sharesTableWith(GuardedTransaction other) {
        return generations != null && other.generations != null && generations.ofSameTableAs(other.generations);
    }

    private static LockLostException lost(List<Map.Entry<String, Name>> batch) {
        LockKey key = batch.get(0).getValue().key();
        return new LockLostException(
                key.name(),
                "The commit guard rolled this transaction back: another one committed under lock " + key
                        + (batch.size() == 1 ? "" : " or one of " + (batch.size() - 1) + " more")
                        + " while it ran, or it ran for longer than redis-lock.commit-guard.cleanup-interval."
                        + " It can be retried.",
                false);
    }
}
