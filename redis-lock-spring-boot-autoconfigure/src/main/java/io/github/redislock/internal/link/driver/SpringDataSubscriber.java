package io.github.redislock.internal.link.driver;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.SubscriptionListener;

/** A subscription through the application's factory. Spring Data cannot ping one, so the client must keep it alive. */
final class SpringDataSubscriber implements RedisSocket {

    private final RedisConnection connection;
    private final Driver driver;
    private final Consumer<byte[]> onMessage;
    private volatile boolean failed;

    SpringDataSubscriber(RedisConnectionFactory factory, Driver driver, Consumer<byte[]> onMessage) {
        this.connection = factory.getConnection();
        this.driver = driver;
        this.onMessage = onMessage;
    }

    @Override
    public void send(List<Command> commands) {
        Command command = commands.get(0);
        if (command.name.equals("PING")) {
            command.complete(null, null);
        } else {
            subscribe(command);
        }
    }

    /** Some clients return from this only when the subscription has ended. */
    private void subscribe(Command command) {
        final class Listener implements MessageListener, SubscriptionListener {
            @Override
            public void onMessage(Message message, byte @Nullable [] pattern) {
                onMessage.accept(message.getBody());
            }

            @Override
            public void onChannelSubscribed(byte[] channel, long count) {
                command.complete(count, null);
            }
        }
        try {
            connection.subscribe(new Listener(), command.args);
        } catch (RuntimeException e) {
            failed = true;
            // Lettuce has no pub/sub on a static master/replica connection.
            boolean unsupported = e instanceof UnsupportedOperationException;
            command.complete(null, unsupported ? new ErrorReply(e.getMessage(), e) : driver.translate(e));
        }
    }

    @Override
    public boolean isOpen() {
        return !failed;
    }

    @Override
    public void close() {
        try (connection) {
            var subscription = connection.getSubscription();
            if (subscription != null) {
                subscription.close();
            }
        }
    }
}
