package io.github.redislock.benchmarks;

import io.github.redislock.RedisLocked;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The sample's credit behind HTTP, on PostgreSQL. Each way of keeping two credits apart has a path of its own. */
@EnableAutoConfiguration
@RestController
class CreditService {
    /** What each caller does under the lock, by the number of its call. Callers and services share a JVM. */
    static final Map<Long, Runnable> WORK = new ConcurrentHashMap<>();

    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final Supplier<Client> redisson;

    CreditService(JdbcTemplate jdbc, TransactionTemplate transactions, Address address) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.redisson = SingletonSupplier.of(() -> Subject.REDISSON.connect(address));
    }

    @PostMapping("/redis-lock/{account}/{call}")
    @RedisLocked(name = "account", key = "#account")
    @Transactional
    public void underOurLock(@PathVariable String account, @PathVariable long call) {
        credit(account, call, "");
    }

    @PostMapping("/redisson/{account}/{call}")
    public void underRedisson(@PathVariable String account, @PathVariable long call) throws Exception {
        redisson.get()
                .hold(
                        new Request(Mode.EXCLUSIVE, List.of(account)),
                        () -> transactions.executeWithoutResult(status -> credit(account, call, "")));
    }

    @PostMapping("/for-update/{account}/{call}")
    @Transactional
    public void underRowLock(@PathVariable String account, @PathVariable long call) {
        credit(account, call, " for update");
    }

    private void credit(String account, long call, String lockClause) {
        Long balance =
                jdbc.queryForObject("select balance from account where name = ?" + lockClause, Long.class, account);
        Objects.requireNonNull(WORK.remove(call)).run();
        jdbc.update("update account set balance = ? where name = ?", Objects.requireNonNull(balance) + 10, account);
    }
}
