package io.github.redislock.database.ledger;

import io.github.redislock.LockBusyException;
import io.github.redislock.LockLostAfterWorkException;
import io.github.redislock.LockLostException;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.database.bank.Account;
import io.github.redislock.database.bank.Accounts;
import io.github.redislock.database.bank.BankApplication;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A process that posts to a few accounts until its input ends or has a line, and then prints what its calls were told. */
public final class Teller {
    static final List<Long> ACCOUNTS = List.of(-1L, -2L, -3L);

    private final RedisLockOperations locks;
    private final TransactionTemplate transactions;
    private final JdbcTemplate jdbc;
    private final Accounts accounts;
    private final AtomicInteger postings = new AtomicInteger();
    private final AtomicInteger rolledBack = new AtomicInteger();
    private volatile boolean open = true;

    private Teller(ApplicationContext context) {
        locks = context.getBean(RedisLockOperations.class);
        transactions = context.getBean(TransactionTemplate.class);
        jdbc = context.getBean(JdbcTemplate.class);
        accounts = context.getBean(Accounts.class);
    }

    /** The first argument is the seed, and the others are Spring Boot's. */
    public static void main(String[] args) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(BankApplication.class)
                .web(WebApplicationType.NONE)
                .run(args)) {
            Teller teller = new Teller(context);
            teller.openAccounts();
            Random seeds = new Random(Long.parseLong(args[0]));
            List<Future<?>> work = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                Random random = new Random(seeds.nextLong());
                work.add(threads.submit(() -> teller.work(random)));
            }
            System.out.println("ready");
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
            teller.open = false;
            for (Future<?> each : work) {
                each.get();
            }
            System.out.println("done " + teller.postings + " " + teller.rolledBack);
        } finally {
            threads.shutdownNow();
        }
    }

    private void openAccounts() {
        for (long id : ACCOUNTS) {
            Account account = new Account();
            account.id = id;
            if (!accounts.existsById(id)) {
                accounts.save(account);
            }
        }
    }

    private void work(Random random) {
        while (open) {
            List<Long> ids = random.ints(1 + random.nextInt(2), 0, ACCOUNTS.size())
                    .distinct()
                    .sorted()
                    .mapToObj(ACCOUNTS::get)
                    .toList();
            RedisLock lock =
                    locks.lockAll(ids.stream().map(id -> "account:" + id).toList());
            Runnable post = () -> post(ids, random);
            try {
                if (random.nextBoolean()) {
                    lock.run(lease -> transactions.executeWithoutResult(status -> post.run()));
                } else {
                    transactions.executeWithoutResult(status -> lock.run(lease -> post.run()));
                }
                postings.addAndGet(ids.size());
            } catch (LockLostAfterWorkException e) {
                postings.addAndGet(ids.size());
            } catch (LockLostException e) {
                rolledBack.incrementAndGet();
            } catch (LockBusyException | LockUnavailableException e) {
                LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            }
        }
    }

    /** Reads, works for a while, and writes from what it read, through JPA or through JDBC. */
    private void post(List<Long> ids, Random random) {
        List<Account> read =
                ids.stream().map(id -> accounts.findById(id).orElseThrow()).toList();
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(40)).toNanos());
        boolean throughJpa = random.nextBoolean();
        for (Account account : read) {
            if (throughJpa) {
                account.balance++;
                accounts.flush();
            } else {
                jdbc.update("update account set balance = ? where id = ?", account.balance + 1, account.id);
            }
            jdbc.update(
                    "insert into posting (id, account_id, amount) values (?, ?, 1)",
                    UUID.randomUUID().toString(),
                    account.id);
        }
    }
}
