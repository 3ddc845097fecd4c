package io.github.redislock.internal.link.driver;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.providers.ConnectionProvider;

/**
 * Jedis behind a wrapper or in a subclass, whose settings cannot be read. It borrows a connection from the
 * application's pool for each batch. That bypasses Jedis's Cluster client, which would send commands again.
 */
final class WrappedJedisDriver implements Driver {

    private final RedisConnectionFactory factory;
    private final int timeoutMillis;
    private final Layout layout;

    WrappedJedisDriver(RedisConnectionFactory factory, Object client, Duration timeout) {
        this.factory = factory;
        this.timeoutMillis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
        if (client instanceof UnifiedJedis
                && PrivateAccess.providerOfJedis(client) instanceof ClusterConnectionProvider cluster) {
            List<Address> members = cluster.getNodes().keySet().stream()
                    .map(node -> Address.parse(node, Address.OF_FACTORY))
                    .toList();
            this.layout = new Layout.Cluster(members, JedisDriver.SLOT_OF);
        } else {
            this.layout = new Layout.Single(Address.OF_FACTORY);
        }
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) {
        return new Borrower(address);
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) {
        Loan loan = borrow(address);
        return new JedisSubscriber(loan.connection, onMessage, () -> {
            loan.connection.setBroken();
            loan.close();
        });
    }

    @Override
    public Throwable translate(Throwable failure) {
        return JedisDriver.errorReplyIn(failure);
    }

    @Override
    public boolean multiplexes() {
        return false;
    }

    @Override
    public int mostSockets() {
        return 2;
    }

    /** The pool may keep a thread waiting for ever. */
    @Override
    public boolean mayUseCallersThread() {
        return false;
    }

    /** Asks the factory each time, as one that is stopped and started has a new pool. */
    private Loan borrow(Address address) {
        RedisConnection spring = factory.getConnection();
        if (spring.getNativeConnection() instanceof Jedis pinned) {
            return new Loan(pinned.getConnection(), spring::close);
        }
        try (spring) {
            var provider = (ConnectionProvider) PrivateAccess.providerOfJedis(spring.getNativeConnection());
            Connection connection = provider instanceof ClusterConnectionProvider cluster
                    ? cluster.getConnection(new HostAndPort(address.host(), address.port()))
                    : provider.getConnection();
            return new Loan(connection, connection::close);
        }
    }

    /** A connection of the pool, with our timeout for as long as we have it. */
    private final class Loan implements AutoCloseable {

        final Connection connection;
        private final Runnable giveBack;
        private final int theirTimeout;

        Loan(Connection connection, Runnable giveBack) {
            this.connection = connection;
            this.giveBack = giveBack;
            this.theirTimeout = connection.getSoTimeout();
            connection.setSoTimeout(timeoutMillis);
        }

        @Override
        public void close() {
            if (!connection.isBroken()) {
                connection.setSoTimeout(theirTimeout);
            }
            giveBack.run();
        }
    }

    private final class Borrower implements CommandSocket {

        private final Address address;
        private volatile boolean open = true;

        Borrower(Address address) {
            this.address = address;
        }

        @Override
        public void send(List<Command> commands) {
            Runnable completeLast;
            try (Loan loan = borrowInTime(() -> commands.get(0).reply().isDone())) {
                completeLast = JedisDriver.exchange(loan.connection, commands);
            }
            completeLast.run();
        }

        @Override
        public RedisConnection connection() {
            Loan loan = borrowInTime(() -> false);
            return JedisDriver.springData(loan.connection, loan::close);
        }

        /** A command that timed out while the pool was empty must never run. */
        private Loan borrowInTime(BooleanSupplier givenUp) {
            Loan loan = borrow(address);
            if (!open || givenUp.getAsBoolean()) {
                loan.close();
                throw new IllegalStateException("The application's pool had no connection in time");
            }
            return loan;
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public void close() {
            open = false;
        }
    }
}
