package io.github.redislock.database;

import io.github.redislock.RedisLockOperations;
import io.github.redislock.database.bank.Account;
import io.github.redislock.database.bank.Accounts;
import io.github.redislock.database.bank.BankApplication;
import io.github.redislock.database.bank.Credits;
import io.github.redislock.database.bank.Customer;
import io.github.redislock.database.bank.Posting;
import io.github.redislock.fixtures.RedisServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One running copy of the bank. */
final class Instance implements AutoCloseable {
    private static final AtomicLong IDS = new AtomicLong();

    final ConfigurableApplicationContext context;
    final RedisLockOperations locks;
    final TransactionTemplate transactions;
    final JdbcTemplate jdbc;
    final EntityManager entities;
    final Accounts accounts;
    final Credits credits;

    Instance(RedisServer redis, List<String> database, String... properties) {
        context = new SpringApplicationBuilder(BankApplication.class, Statements.class)
                .properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off")
                .properties("spring.data.redis.host=" + RedisServer.HOST, "spring.data.redis.port=" + redis.port())
                .properties(database.toArray(String[]::new))
                .properties(properties)
                .run();
        locks = context.getBean(RedisLockOperations.class);
        transactions = context.getBean(TransactionTemplate.class);
        jdbc = context.getBean(JdbcTemplate.class);
        entities = SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
        accounts = context.getBean(Accounts.class);
        credits = context.getBean(Credits.class);
    }

    static long newId() {
        return IDS.incrementAndGet();
    }

    /** Opens an account with a customer and one posting, all under the id that it returns. */
    long openAccount() {
        Account account = new Account();
        account.id = newId();
        account.customer = new Customer();
        account.customer.id = account.id;
        Posting.on(account);
        inTransaction(() -> {
            entities.persist(account.customer);
            entities.persist(account);
        });
        return account.id;
    }

    long balance(long id) {
        return jdbc.queryForObject("select balance from account where id = ?", Long.class, id);
    }

    void inTransaction(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    /** Binds a session to this thread, as open-in-view does for a request. */
    void inView(Runnable request) {
        EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
        try (EntityManager manager = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(manager));
            request.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    /** Runs a transaction of another request to its end. */
    void elsewhere(Runnable work) {
        CompletableFuture.runAsync(() -> inTransaction(work), task -> new Thread(task).start())
                .join();
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
    }

    @Override
    public void close() {
        context.close();
    }
}
