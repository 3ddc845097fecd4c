package io.github.redislock.sample.images;

/** Another holder of the lock has written the item since this token was drawn. Nothing was changed. */
public class StaleTokenException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StaleTokenException(long token, Throwable cause) {
        super("Fencing token " + token + " is stale: a later holder has written this item", cause);
    }
}
