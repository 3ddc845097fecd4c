package io.github.redislock.internal.link.blocking;

import io.github.redislock.internal.link.Errors;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps one subscription alive, on one worker at most. Its monitor guards all state. */
final class Subscriber {
    private static final Log log = LogFactory.getLog(Subscriber.class);
    private static final Duration AFTER_FAILURE = Duration.ofMillis(200);
    private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

    private final Shard.Context context;
    private final byte[] channel;
    private final Consumer<byte[]> onMessage;
    private final Runnable onSubscribed;
    private @Nullable Thread listening;
    private boolean confirmed;

    Subscriber(Shard.Context context, byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        this.context = context;
        this.channel = channel;
        this.onMessage = onMessage;
        this.onSubscribed = onSubscribed;
    }

    void start(Route route) {
        context.workers().run(() -> listen(route));
    }

    /** Subscribes anew. A subscriber sends nothing, so it would never notice a half-open socket by itself. */
    synchronized void restart() {
        if (listening != null) {
            listening.interrupt();
        }
    }

    private void listen(Route route) {
        Duration pause = AFTER_FAILURE;
        listenOn(Thread.currentThread());
        var watchdog = context.workers().after(context.timeout(), this::restartUnlessConfirmed);
        try {
            route.listen(channel, onMessage, this::confirm);
        } catch (Exception e) {
            log.debug("The lock's subscription has ended", e);
            // Lettuce has no pub/sub on a static master/replica connection.
            if (e instanceof UnsupportedOperationException || isChannelRefusal(e)) {
                context.warnings().channelRefused();
                pause = AFTER_REFUSAL;
            }
        }
        watchdog.cancel(false);
        listenOn(null);
        var unused = context.workers().after(pause, () -> start(route));
    }

    private static boolean isChannelRefusal(Throwable failure) {
        return Errors.mentions(failure, "NOPERM") || Errors.mentions(failure, "unknown command");
    }

    private synchronized void listenOn(@Nullable Thread thread) {
        listening = thread;
        confirmed = false;
    }

    private void confirm() {
        synchronized (this) {
            confirmed = true;
        }
        onSubscribed.run();
    }

    private synchronized void restartUnlessConfirmed() {
        if (!confirmed) {
            restart();
        }
    }
}
