package io.github.redislock.internal.link.driver;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Connection;

/** A subscription on one Jedis connection. The thread that sends {@code SUBSCRIBE} stays to read the messages. */
final class JedisSubscriber implements RedisSocket {

    private final Connection connection;
    private final Runnable disconnect;
    private final BinaryJedisPubSub listener;
    private final Queue<Command> unanswered = new ConcurrentLinkedQueue<>();
    private volatile byte[][] channel = {};
    private volatile boolean open = true;

    JedisSubscriber(Connection connection, Consumer<byte[]> onMessage, Runnable disconnect) {
        this.connection = connection;
        this.disconnect = disconnect;
        this.listener = new BinaryJedisPubSub() {
            @Override
            public void onMessage(byte[] from, byte[] message) {
                onMessage.accept(message);
            }

            @Override
            public void onSubscribe(byte[] to, int count) {
                // If close() came just before the subscription began, Jedis has connected anew.
                if (!open) {
                    connection.disconnect();
                }
                unanswered.remove().complete(count, null);
            }
        };
    }

    @Override
    public void send(List<Command> commands) {
        Command command = commands.get(0);
        unanswered.add(command);
        if (command.name.equals("PING")) {
            ping();
            return;
        }
        try {
            channel = command.args;
            listener.proceed(connection, channel);
        } catch (RuntimeException e) {
            unanswered.forEach(each -> each.complete(null, JedisDriver.errorReplyIn(e)));
        } finally {
            open = false;
        }
    }

    /** Subscribes again: under RESP3, Jedis's own ping fails if the answer comes too soon. */
    private synchronized void ping() {
        // On a closed connection Jedis would connect anew.
        if (open) {
            listener.subscribe(channel);
        }
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public synchronized void close() {
        open = false;
        disconnect.run();
    }
}
