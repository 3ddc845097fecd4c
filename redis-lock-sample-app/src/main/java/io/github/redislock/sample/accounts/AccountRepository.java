package io.github.redislock.sample.accounts;

import java.math.BigDecimal;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
public class AccountRepository {
    private final JdbcClient jdbc;

    AccountRepository(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Zero for an account that has never been saved. */
    public BigDecimal balance(long merchantId, String coin) {
        return jdbc.sql("select balance from account where merchant_id = ? and coin = ?")
                .params(merchantId, coin)
                .query(BigDecimal.class)
                .optional()
                .orElse(BigDecimal.ZERO);
    }

    /** The account's lock also covers a row that does not exist yet, which {@code select for update} would not. */
    public void save(long merchantId, String coin, BigDecimal balance) {
        int updated = jdbc.sql("update account set balance = ? where merchant_id = ? and coin = ?")
                .params(balance, merchantId, coin)
                .update();
        if (updated == 0) {
            jdbc.sql("insert into account (merchant_id, coin, balance) values (?, ?, ?)")
                    .params(merchantId, coin, balance)
                    .update();
        }
    }
}
