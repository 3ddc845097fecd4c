package io.github.redislock.database.bank;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Accounts extends JpaRepository<Account, Long> {
    Account findByIdEquals(long id);

    List<Account> findByIdBetween(long first, long last);
}
