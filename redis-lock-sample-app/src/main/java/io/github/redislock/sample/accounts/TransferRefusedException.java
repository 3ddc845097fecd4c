package io.github.redislock.sample.accounts;

/** The transfer breaks a rule of the business. Nothing was changed. */
public class TransferRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TransferRefusedException(String message) {
        super(message);
    }
}
