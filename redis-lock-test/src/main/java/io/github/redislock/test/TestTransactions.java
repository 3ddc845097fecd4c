package io.github.redislock.test;

import io.github.redislock.internal.transaction.SpringTransaction;
import java.util.List;

/**
 * Separates the transaction that Spring opens around a test from those of the code under test. The test's transaction
 * does not exist in production. If it kept locks, no call in the test would release a lock or take it again.
 */
final class TestTransactions {
    private static final ThreadLocal<String> NAME = new ThreadLocal<>();

    private TestTransactions() {}

    static void testBegins(String transactionName) {
        NAME.set(transactionName);
    }

    static void testEnds() {
        NAME.remove();
    }

    /** The caller's transactions, without that of the test. */
    static List<SpringTransaction> others() {
        String name = NAME.get();
        return SpringTransaction.aroundCaller().stream()
                .filter(transaction -> name == null || !name.equals(transaction.name()))
                .toList();
    }
}
