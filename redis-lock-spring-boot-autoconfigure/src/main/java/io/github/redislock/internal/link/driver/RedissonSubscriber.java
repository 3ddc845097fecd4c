package io.github.redislock.internal.link.driver;

import io.github.redislock.internal.time.Futures;
import io.netty.channel.Channel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.redisson.client.BaseRedisPubSubListener;
import org.redisson.client.ChannelName;
import org.redisson.client.RedisPubSubConnection;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.client.protocol.pubsub.PubSubType;

/** A subscription on one Redisson connection. */
final class RedissonSubscriber implements RedisSocket {

    /** Under RESP3, the trial gets a reply only if it is refused. */
    private static final long TRIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final RedisPubSubConnection connection;
    private final Channel channel;
    /** Redisson's pub/sub connections drop an error reply, so this plain one finds out whether there is a refusal. */
    private final RedisSocket trial;

    private final Consumer<byte[]> onMessage;

    RedissonSubscriber(RedisPubSubConnection connection, RedisSocket trial, Consumer<byte[]> onMessage) {
        this.connection = connection;
        this.channel = RedissonSocket.withoutReconnects(connection);
        this.trial = trial;
        this.onMessage = onMessage;
    }

    @Override
    public void send(List<Command> commands) {
        Command command = commands.get(0);
        if (command.name.equals("PING")) {
            var unused = channel.writeAndFlush(new CommandData<>(
                    RedissonSocket.promiseOf(command), StringCodec.INSTANCE, RedisCommands.PING, command.args));
            return;
        }
        Command attempt = new Command(command.name, command.args);
        trial.send(List.of(attempt));
        Futures.await(attempt.reply(), TRIAL_NANOS, true);
        boolean refused =
                attempt.state() == Command.State.ANSWERED && attempt.reply().isCompletedExceptionally();
        trial.close();
        if (refused) {
            Futures.when(attempt.reply(), command::complete);
        } else {
            subscribe(command);
        }
    }

    private void subscribe(Command command) {
        ChannelName name = new ChannelName(command.args[0]);
        connection.addListener(name, new BaseRedisPubSubListener() {
            @Override
            public void onStatus(PubSubType type, CharSequence from) {
                command.complete(null, null);
            }

            @Override
            public void onMessage(CharSequence from, Object message) {
                onMessage.accept((byte[]) message);
            }
        });
        var unused = connection.subscribe(ByteArrayCodec.INSTANCE, name);
    }

    @Override
    public boolean isOpen() {
        return channel.isActive();
    }

    @Override
    public void close() {
        trial.close();
        var unused = connection.closeAsync();
    }
}
