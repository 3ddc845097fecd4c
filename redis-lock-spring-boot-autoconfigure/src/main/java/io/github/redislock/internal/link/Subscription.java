package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Driver;
import io.github.redislock.internal.link.driver.Purpose;
import io.github.redislock.internal.link.driver.RedisSocket;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One channel, kept subscribed on a working primary. In a Cluster any will do, as each passes on every message. */
final class Subscription {

    private volatile @Nullable Listener listener;
    private volatile @Nullable Subscriber subscriber;

    void want(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {
        listener = new Listener(channel, onMessage, onSubscribed);
    }

    boolean isEstablished() {
        Subscriber current = subscriber;
        return current != null && current.pool.isReady();
    }

    /**
     * Moves the subscription if its primary is gone or has failed. It also moves if the primary has reconnected,
     * because not every client can ping a subscription.
     */
    synchronized void check(LinkContext context, Collection<Primary> primaries) {
        Subscriber former = subscriber;
        Listener wanted = listener;
        if (wanted == null || (former != null && former.isSound() && primaries.contains(former.primary))) {
            return;
        }
        primaries.stream().filter(Primary::isReady).findAny().ifPresent(primary -> {
            if (former != null) {
                former.pool.retire();
            }
            Subscriber next = new Subscriber(context, primary, wanted);
            subscriber = next;
            next.pool.wake();
        });
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Listener(byte[] channel, Consumer<byte[]> onMessage, Runnable onSubscribed) {}

    private static final class Subscriber implements SocketPool.Owner {

        final Primary primary;
        final SocketPool pool;
        private final int reconnects;
        private final Listener listener;
        private final Warnings warnings;

        Subscriber(LinkContext context, Primary primary, Listener listener) {
            this.primary = primary;
            this.reconnects = primary.reconnects();
            this.listener = listener;
            this.warnings = context.warnings();
            this.pool = new SocketPool(context, primary.address, Purpose.SUBSCRIPTION, this, SocketPool.Demand.NONE);
        }

        boolean isSound() {
            return !primary.isTroubled() && primary.reconnects() == reconnects;
        }

        @Override
        public boolean needsSocket() {
            return true;
        }

        @Override
        public RedisSocket connect(Driver driver, Address address, Purpose purpose) throws Exception {
            return driver.connectSubscriber(address, listener.onMessage());
        }

        @Override
        public void greet(Consumer<Question> conversation) {
            Command subscribe = new Command("SUBSCRIBE", listener.channel());
            conversation.accept(new Question(subscribe));
            // Any error is a refusal if the server can run other commands.
            if (!subscribe.succeeded()
                    && primary.ask(new Command("PING")).join().get(0).succeeded()) {
                warnings.channelRefused();
            }
            subscribe.reply().join();
        }

        @Override
        public void connected() {
            listener.onSubscribed().run();
        }
    }
}
