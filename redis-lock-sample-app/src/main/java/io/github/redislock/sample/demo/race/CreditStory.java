package io.github.redislock.sample.demo.race;

import java.math.BigDecimal;
import java.util.List;
import org.springframework.stereotype.Component;

@Component("credit")
class CreditStory implements Story {
    static final long MERCHANT = 9000;
    private static final long AMOUNT = 10;

    private final Ledger ledger;

    CreditStory(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public String title(String coin) {
        return "Account credit: " + CALLERS + " callers each add " + AMOUNT + " " + coin + " to one balance";
    }

    @Override
    public void reset(String coin) {
        ledger.set(MERCHANT, coin, 0);
    }

    @Override
    public void act(String coin, Caller caller, boolean locked) {
        ledger.call(locked, accounts -> accounts.credit(MERCHANT, coin, BigDecimal.valueOf(AMOUNT)));
    }

    @Override
    public String expected(String coin) {
        return Ledger.summary(List.of(CALLERS * AMOUNT), coin);
    }

    @Override
    public Stored actual(String coin) {
        return ledger.read(List.of(MERCHANT), coin);
    }
}
