package io.github.redislock.internal.link.driver;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.NodeType;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisConnectionException;
import org.redisson.config.Config;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.redisson.connection.SentinelConnectionManager;
import org.redisson.connection.ServiceManager;
import org.redisson.misc.RedisURI;

/** Opens sockets of its own with the credentials, TLS and address mapping of a Redisson client. */
final class RedissonDriver implements Driver {

    private final Redisson redisson;
    private final ConnectionManager manager;
    private final ServiceManager services;
    private final Duration timeout;
    /** Redisson's settings for one of its primaries. They give what the bare address of another leaves open. */
    private final RedisClientConfig model;
    /** The sentinels or seeds, as the application wrote them. Each may have credentials of its own. */
    private final Map<Address, RedisURI> configured = new LinkedHashMap<>();

    private final Layout layout;

    RedissonDriver(Object client, Duration timeout) {
        this.redisson = (Redisson) client;
        this.manager = redisson.getCommandExecutor().getConnectionManager();
        this.services = manager.getServiceManager();
        this.timeout = timeout;
        // A client with lazy initialisation connects here, where it may block.
        this.model = manager.getEntrySet().iterator().next().getClient().getConfig();
        this.layout = readLayout(services.getCfg());
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public CommandSocket connect(Address address, Purpose purpose) throws Exception {
        return new RedissonSocket(redisson, await(client(address, purpose).connectAsync()), timeout);
    }

    @Override
    public RedisSocket connectSubscriber(Address address, Consumer<byte[]> onMessage) throws Exception {
        CommandSocket trial = connect(address, Purpose.SUBSCRIPTION);
        try {
            return new RedissonSubscriber(
                    await(client(address, Purpose.SUBSCRIPTION).connectPubSubAsync()), trial, onMessage);
        } catch (Exception e) {
            trial.close();
            throw e;
        }
    }

    @Override
    public Throwable translate(Throwable failure) {
        return RedissonSocket.translate(failure);
    }

    @Override
    public boolean multiplexes() {
        return true;
    }

    /** Redisson refuses to block its own threads, and the caller may be on one. */
    @Override
    public boolean mayUseCallersThread() {
        return false;
    }

    @Override
    public boolean isOutdated() {
        return redisson.isShutdown();
    }

    private Layout readLayout(Config config) {
        if (config.isClusterConfig()) {
            return new Layout.Cluster(remember(config.useClusterServers().getNodeAddresses()), manager::calcSlot);
        }
        if (manager instanceof SentinelConnectionManager sentinels) {
            var group = config.useSentinelServers();
            // Redisson also uses the sentinels that it discovers. The link does not, so it needs a full list.
            if (group.getSentinelAddresses().size() >= sentinels.getSentinels().size()) {
                return new Layout.Sentinel(group.getMasterName(), remember(group.getSentinelAddresses()));
            }
        }
        return new Layout.KnownToClient(() -> {
            RedisClient primary = primaryOfRedisson();
            return primary == null ? null : address(primary);
        });
    }

    private List<Address> remember(List<String> urls) {
        urls.stream().map(RedisURI::new).forEach(uri -> configured.put(new Address(uri.getHost(), uri.getPort()), uri));
        return List.copyOf(configured.keySet());
    }

    /** A client is Redisson's means to connect to one address. A new one uses Redisson's threads, so it needs no shutdown. */
    private RedisClient client(Address address, Purpose purpose) throws Exception {
        if (layout instanceof Layout.KnownToClient) {
            RedisClient primary = primaryOfRedisson();
            if (primary == null || !address(primary).equals(address)) {
                throw new RedisConnectionException("Redisson has moved to another primary");
            }
            return primary;
        }
        // Redisson's NAT mapper applies to sentinels and to what servers announce, but not to seeds.
        RedisURI listed = configured.get(address);
        if (listed != null) {
            return purpose == Purpose.SENTINEL
                    ? manager.createClient(
                            NodeType.SENTINEL, services.getNatMapper().map(listed), null)
                    : manager.createClient(NodeType.MASTER, listed, listed.getHost());
        }
        RedisURI like = model.getAddress();
        RedisURI mapped = services.toURI(like.getScheme(), address.host(), Integer.toString(address.port()));
        RedisURI resolved = mapped.isIP() ? mapped : services.resolveIP(mapped).get();
        return manager.createClient(
                NodeType.MASTER,
                new RedisURI(like.getUsername(), like.getPassword(), resolved),
                mapped.isIP() ? model.getSslHostname() : mapped.getHost());
    }

    private @Nullable RedisClient primaryOfRedisson() {
        MasterSlaveEntry only = manager.getEntry(0);
        return only == null ? null : only.getClient();
    }

    private static <T extends RedisConnection> T await(CompletionStage<T> connecting) throws Exception {
        try {
            return connecting.toCompletableFuture().get();
        } catch (InterruptedException e) {
            var unused = connecting.thenApply(RedisConnection::closeAsync);
            throw e;
        }
    }

    private static Address address(RedisClient server) {
        InetSocketAddress at = server.getAddr();
        RedisURI uri = server.getConfig().getAddress();
        return at == null || at.isUnresolved()
                ? new Address(uri.getHost(), uri.getPort())
                : new Address(at.getAddress().getHostAddress(), at.getPort());
    }
}
