package io.github.redislock.sample.demo.race;

import io.github.redislock.sample.accounts.AccountRepository;
import io.github.redislock.sample.accounts.AccountService;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionOperations;

/** The accounts as the two money stories need them, in whole coins. */
@Component
class Ledger {
    private final AccountService service;
    private final AccountRepository accounts;
    private final TransactionOperations transactions;

    Ledger(AccountService service, AccountRepository accounts, TransactionOperations transactions) {
        this.service = service;
        this.accounts = accounts;
        this.transactions = transactions;
    }

    void call(boolean locked, Consumer<AccountService> call) {
        if (locked) {
            call.accept(service);
        } else {
            // Annotations do nothing on an object that Spring did not make, so this is the same code without its lock.
            transactions.executeWithoutResult(transaction -> call.accept(new AccountService(accounts)));
        }
    }

    void set(long merchant, String coin, long balance) {
        accounts.save(merchant, coin, BigDecimal.valueOf(balance));
    }

    Story.Stored read(List<Long> merchants, String coin) {
        return new Story.Stored(
                summary(
                        merchants.stream()
                                .map(merchant -> balance(merchant, coin))
                                .toList(),
                        coin),
                merchants.stream()
                        .map(merchant -> "merchant " + merchant + ": " + balance(merchant, coin))
                        .toList());
    }

    static String summary(List<Long> balances, String coin) {
        String total = balances.stream().mapToLong(Long::longValue).sum() + " " + coin;
        return balances.size() == 1
                ? total
                : balances.stream().map(String::valueOf).collect(Collectors.joining(" + ", "", " = " + total));
    }

    private long balance(long merchant, String coin) {
        return accounts.balance(merchant, coin).longValue();
    }
}
