package io.github.redislock.sample.accounts;

import io.github.redislock.RedisLocked;
import java.math.BigDecimal;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Each lock is taken before its transaction begins and released after it ends. */
@Service
public class AccountService {
    private final AccountRepository accounts;

    public AccountService(AccountRepository accounts) {
        this.accounts = accounts;
    }

    /** Locks {@code account:<merchant>:<coin>}, and returns the new balance. */
    @RedisLocked(
            name = "account",
            key = {"#merchantId", "#coin"})
    @Transactional
    public BigDecimal credit(long merchantId, String coin, BigDecimal amount) {
        BigDecimal balance = accounts.balance(merchantId, coin).add(amount);
        accounts.save(merchantId, coin, balance);
        return balance;
    }

    /** Takes both accounts' locks, the same ones as {@link #credit}, and returns what the payer has left. */
    @RedisLocked(
            name = "account",
            each = {"#from + ':' + #coin", "#to + ':' + #coin"})
    @Transactional
    public BigDecimal transfer(long from, long to, String coin, BigDecimal amount) {
        if (from == to) {
            throw new TransferRefusedException("Merchant " + from + " cannot pay itself");
        }
        BigDecimal left = accounts.balance(from, coin).subtract(amount);
        if (left.signum() < 0) {
            throw new TransferRefusedException("Merchant " + from + " has less than " + amount.toPlainString());
        }
        BigDecimal received = accounts.balance(to, coin).add(amount);
        accounts.save(from, coin, left);
        accounts.save(to, coin, received);
        return left;
    }
}
