package io.github.redislock.test;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Notes the name of a test's transaction. With the lowest precedence, it runs after that transaction has begun. */
final class TestTransactionListener extends AbstractTestExecutionListener {

    @Override
    public void beforeTestMethod(TestContext test) {
        String name = TransactionSynchronizationManager.getCurrentTransactionName();
        if (name != null && TestTransaction.isActive()) {
            TestTransactions.testBegins(name);
        }
    }

    @Override
    public void afterTestMethod(TestContext test) {
        TestTransactions.testEnds();
    }
}
