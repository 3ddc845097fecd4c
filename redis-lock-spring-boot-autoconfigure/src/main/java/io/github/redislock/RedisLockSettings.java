package io.github.redislock;

import io.github.redislock.internal.Checks;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The immutable defaults of a template. With Spring Boot, the {@code redis-lock.*} properties set them. */
public final class RedisLockSettings {
    private final Builder values;

    private RedisLockSettings(Builder values) {
        this.values = values;
    }

    /** The default of every setting. */
    public static RedisLockSettings defaults() {
        return builder().build();
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** A builder that starts from these settings. */
    public Builder toBuilder() {
        return new Builder(values);
    }

    /** The text that comes before each name in Redis. It may be empty. {@code lock:} by default. */
    public String keyPrefix() {
        return values.keyPrefix;
    }

    /**
     * How long a key lives in Redis without a renewal. A holder that has died blocks others for up to this long. At
     * least 100 ms; 30 s by default.
     */
    public Duration ttl() {
        return values.ttl;
    }

    /** Whether held locks are renewed. True by default. */
    public boolean autoRenew() {
        return values.autoRenew;
    }

    /** How long to wait for a lock. If neither this nor {@link #maxAttempts()} is set, a call waits 10 s. */
    public Optional<Duration> retryTimeout() {
        return Optional.ofNullable(values.retryTimeout);
    }

    /** The pause between attempts. 100 ms by default. */
    public Duration retryInterval() {
        return values.retryInterval;
    }

    /**
     * How many times to try. With 5 attempts and a 100 ms retry interval, a call waits up to 400 ms. If a retry timeout
     * is also set, the shorter wait applies. Unset by default.
     */
    public Optional<Integer> maxAttempts() {
        return Optional.ofNullable(values.maxAttempts);
    }

    /** The longest time that a lock may be held before it is lost. Unset by default. */
    public Optional<Duration> holdAtMost() {
        return Optional.ofNullable(values.holdAtMost);
    }

    /** Whether to interrupt a synchronous callback when its lock is lost. False by default. */
    public boolean interruptOnLoss() {
        return values.interruptOnLoss;
    }

    /** How long Redis may take to answer. 2 s by default. */
    public Duration commandTimeout() {
        return values.commandTimeout;
    }

    /** How long shutdown waits for holders. 10 s by default. */
    public Duration shutdownTimeout() {
        return values.shutdownTimeout;
    }

    /**
     * How long this instance may pass a lock among its own waiters before it must release it in Redis. 10 ms by
     * default.
     */
    public Duration maxTurn() {
        return values.maxTurn;
    }

    /**
     * How long a lock may be held before a warning is logged. The warning comes with the next renewal. 5 minutes by
     * default; zero turns it off.
     */
    public Duration longHoldWarning() {
        return values.longHoldWarning;
    }

    /**
     * Whether waiters queue in Redis, so that a release passes the lock to the next one. True by default. False gives
     * other code that polls for the same key an equal chance.
     */
    public boolean handOff() {
        return values.handOff;
    }

    /** How many replicas must acknowledge a lock. {@link ReplicaAck#AUTO} by default. */
    public ReplicaAck replicaAck() {
        return values.replicaAck;
    }

    /** The name that {@link LockHolder#application()} shows to others. Empty by default. */
    public String applicationName() {
        return values.applicationName;
    }

    /**
     * Builds settings. A value that is out of range causes an {@link IllegalArgumentException}, whose message begins
     * with the name of the property.
     */
    public static final class Builder {
        private String keyPrefix = "lock:";
        private Duration ttl = Duration.ofSeconds(30);
        private boolean autoRenew = true;
        private @Nullable Duration retryTimeout;
        private Duration retryInterval = Duration.ofMillis(100);
        private @Nullable Integer maxAttempts;
        private @Nullable Duration holdAtMost;
        private boolean interruptOnLoss;
        private Duration commandTimeout = Duration.ofSeconds(2);
        private Duration shutdownTimeout = Duration.ofSeconds(10);
        private Duration maxTurn = Duration.ofMillis(10);
        private Duration longHoldWarning = Duration.ofMinutes(5);
        private boolean handOff = true;
        private ReplicaAck replicaAck = ReplicaAck.AUTO;
        private String applicationName = "";

        private Builder() {}

        private Builder(Builder other) {
            keyPrefix = other.keyPrefix;
            ttl = other.ttl;
            autoRenew = other.autoRenew;
            retryTimeout = other.retryTimeout;
            retryInterval = other.retryInterval;
            maxAttempts = other.maxAttempts;
            holdAtMost = other.holdAtMost;
            interruptOnLoss = other.interruptOnLoss;
            commandTimeout = other.commandTimeout;
            shutdownTimeout = other.shutdownTimeout;
            maxTurn = other.maxTurn;
            longHoldWarning = other.longHoldWarning;
            handOff = other.handOff;
            replicaAck = other.replicaAck;
            applicationName = other.applicationName;
        }

        /** Sets {@link RedisLockSettings#keyPrefix()}. */
        public Builder keyPrefix(String keyPrefix) {
            this.keyPrefix = Checks.keyPart("redis-lock.key-prefix", keyPrefix);
            return this;
        }

        /** Sets {@link RedisLockSettings#ttl()}. */
        public Builder ttl(Duration ttl) {
            this.ttl = Checks.ttl("redis-lock.ttl", ttl);
            return this;
        }

        /** Sets {@link RedisLockSettings#autoRenew()}. */
        public Builder autoRenew(boolean autoRenew) {
            this.autoRenew = autoRenew;
            return this;
        }

        /** Sets {@link RedisLockSettings#retryTimeout()}. */
        public Builder retryTimeout(Duration retryTimeout) {
            this.retryTimeout = Checks.waitTime("redis-lock.retry.timeout", retryTimeout);
            return this;
        }

        /** Sets {@link RedisLockSettings#retryInterval()}. */
        public Builder retryInterval(Duration retryInterval) {
            this.retryInterval = Checks.positive("redis-lock.retry.interval", retryInterval);
            return this;
        }

        /** Sets {@link RedisLockSettings#maxAttempts()}. */
        public Builder maxAttempts(int maxAttempts) {
            this.maxAttempts = Checks.atLeastOne("redis-lock.retry.max-attempts", maxAttempts);
            return this;
        }

        /** Sets {@link RedisLockSettings#holdAtMost()}. */
        public Builder holdAtMost(Duration holdAtMost) {
            this.holdAtMost = Checks.positive("redis-lock.hold-at-most", holdAtMost);
            return this;
        }

        /** Sets {@link RedisLockSettings#interruptOnLoss()}. */
        public Builder interruptOnLoss(boolean interruptOnLoss) {
            this.interruptOnLoss = interruptOnLoss;
            return this;
        }

        /** Sets {@link RedisLockSettings#commandTimeout()}. */
        public Builder commandTimeout(Duration commandTimeout) {
            this.commandTimeout = Checks.positive("redis-lock.command-timeout", commandTimeout);
            return this;
        }

        /** Sets {@link RedisLockSettings#shutdownTimeout()}. */
        public Builder shutdownTimeout(Duration shutdownTimeout) {
            this.shutdownTimeout = Checks.zeroOrMore("redis-lock.shutdown-timeout", shutdownTimeout);
            return this;
        }

        /** Sets {@link RedisLockSettings#maxTurn()}. */
        public Builder maxTurn(Duration maxTurn) {
            this.maxTurn = Checks.zeroOrMore("redis-lock.max-turn", maxTurn);
            return this;
        }

        /** Sets {@link RedisLockSettings#longHoldWarning()}. */
        public Builder longHoldWarning(Duration longHoldWarning) {
            this.longHoldWarning = Checks.zeroOrMore("redis-lock.long-hold-warning", longHoldWarning);
            return this;
        }

        /** Sets {@link RedisLockSettings#handOff()}. */
        public Builder handOff(boolean handOff) {
            this.handOff = handOff;
            return this;
        }

        /** Sets {@link RedisLockSettings#replicaAck()}. */
        public Builder replicaAck(ReplicaAck replicaAck) {
            this.replicaAck = Checks.given("redis-lock.replica-ack", replicaAck);
            return this;
        }

        /** Sets {@link RedisLockSettings#applicationName()}. */
        public Builder applicationName(String applicationName) {
            this.applicationName = Checks.keyPart("spring.application.name", applicationName);
            return this;
        }

        /** Returns settings with the builder's current values. */
        public RedisLockSettings build() {
            return new RedisLockSettings(new Builder(this));
        }
    }
}
