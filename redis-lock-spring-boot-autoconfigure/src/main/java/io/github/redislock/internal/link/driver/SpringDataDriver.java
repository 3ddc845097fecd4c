package io.github.redislock.internal.link.driver;

import java.util.List;
import java.util.function.Consumer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Any other client, through Spring Data's interfaces alone. It cannot be told which socket to use, or which server. */
final class SpringDataDriver implements Driver, CommandSocket {

    private final RedisConnectionFactory factory;

    SpringDataDriver(RedisConnectionFactory factory) {
        this.factory = factory;
    }

    @Override
    public Layout layout() {
        return new Layout.Single(Address.OF_FACTORY);
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) {
        return this;
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) {
        return new SpringDataSubscriber(factory, this, onMessage);
    }

    @Override
    public Throwable translate(Throwable failure) {
        return failure instanceof DataAccessResourceFailureException || failure instanceof TransientDataAccessException
                ? failure
                : new ErrorReply(
                        NestedExceptionUtils.getMostSpecificCause(failure).getMessage(), failure);
    }

    @Override
    public boolean multiplexes() {
        return false;
    }

    @Override
    public int mostSockets() {
        return 1;
    }

    @Override
    public boolean keepsBatchesTogether() {
        return false;
    }

    @Override
    public boolean mayUseCallersThread() {
        return false;
    }

    /** Gets only the link's own questions: all calls go through the template. */
    @Override
    public void send(List<Command> commands) {
        for (Command command : commands) {
            Object reply = null;
            Throwable failure = null;
            try (RedisConnection connection = connection()) {
                reply = command.name.equals("PING")
                        ? connection.ping()
                        : connection.execute(command.name, command.args);
            } catch (RuntimeException e) {
                failure = translate(e);
            }
            command.complete(reply, failure);
        }
    }

    @Override
    public RedisConnection connection() {
        return factory.getConnection();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
