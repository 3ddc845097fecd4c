package io.github.redislock.internal.transaction;

import io.github.redislock.internal.store.LockKey;
import java.util.List;

/** The commit guard's part in one transaction. */
public interface TransactionGuard {

    /** Reads the versions of these keys. Call it before the transaction reads the data that they protect. */
    void cover(List<LockKey> keys);

    /** Throws if another transaction has committed under one of the keys since it was covered. */
    void beforeCommit();

    void committed();
}
