package io.github.redislock.database.bank;

import io.github.redislock.RedisLocked;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each method reads, adds and writes. The waits allow for a busy machine. */
@Service
public class Credits {
    private final Accounts accounts;

    Credits(Accounts accounts) {
        this.accounts = accounts;
    }

    @RedisLocked(name = "account", key = "#id", waitUpTo = "60s")
    @Transactional
    public void byId(long id) {
        accounts.findById(id).orElseThrow().balance++;
    }

    @RedisLocked(name = "account", key = "#id", waitUpTo = "60s")
    @Transactional
    public void byQuery(long id) {
        accounts.findByIdEquals(id).balance++;
    }

    @RedisLocked(name = "account", key = "#account.id", waitUpTo = "60s")
    @Transactional
    public void passed(Account account) {
        account.balance++;
    }

    @RedisLocked(name = "account", key = "#posting.account.id", waitUpTo = "60s")
    @Transactional
    public void through(Posting posting) {
        posting.account.balance++;
    }
}
