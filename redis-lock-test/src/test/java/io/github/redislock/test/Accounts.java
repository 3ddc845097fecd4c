package io.github.redislock.test;

import io.github.redislock.RedisLocked;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The service of {@code docs/getting-started.md}. */
@Service
class Accounts {
    private final JdbcClient jdbc;

    Accounts(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @RedisLocked(name = "account", key = "#id")
    @Transactional
    public void credit(long id, long amount) {
        long balance = balance(id) + amount;
        jdbc.sql("update account set balance = ? where id = ?")
                .params(balance, id)
                .update();
    }

    public long balance(long id) {
        return jdbc.sql("select balance from account where id = ?")
                .param(id)
                .query(Long.class)
                .single();
    }
}
