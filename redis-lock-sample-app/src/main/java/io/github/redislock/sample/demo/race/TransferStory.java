package io.github.redislock.sample.demo.race;

import java.math.BigDecimal;
import java.util.List;
import org.springframework.stereotype.Component;

/** Each instance pays from an account of its own, so only the lock on the second account keeps the two apart. */
@Component("transfer")
class TransferStory implements Story {
    private static final long PAYER_A = 9001;
    private static final long PAYER_B = 9002;
    private static final long PAYEE = 9003;
    private static final long OPENING = 100;
    private static final long AMOUNT = 10;

    private final Ledger ledger;

    TransferStory(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public String title(String coin) {
        return "Transfer: two merchants with " + OPENING + " " + coin + " each pay a third, in " + CALLERS
                + " transfers of " + AMOUNT;
    }

    @Override
    public void reset(String coin) {
        ledger.set(PAYER_A, coin, OPENING);
        ledger.set(PAYER_B, coin, OPENING);
        ledger.set(PAYEE, coin, 0);
    }

    @Override
    public void act(String coin, Caller caller, boolean locked) {
        long payer = caller.instance() == Caller.Instance.A ? PAYER_A : PAYER_B;
        ledger.call(locked, accounts -> accounts.transfer(payer, PAYEE, coin, BigDecimal.valueOf(AMOUNT)));
    }

    @Override
    public String expected(String coin) {
        long paid = CALLERS * AMOUNT;
        return Ledger.summary(List.of(OPENING - paid / 2, OPENING - paid / 2, paid), coin);
    }

    @Override
    public Stored actual(String coin) {
        return ledger.read(List.of(PAYER_A, PAYER_B, PAYEE), coin);
    }
}
