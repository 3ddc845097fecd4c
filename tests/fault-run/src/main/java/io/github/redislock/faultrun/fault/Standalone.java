package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;

/** One server, with no replica. */
record Standalone(RedisServer server) implements Servers {

    @Override
    public Topology topology() {
        return Topology.STANDALONE;
    }

    @Override
    public List<RedisServer> all() {
        return List.of(server);
    }

    @Override
    public List<RedisServer> entries() {
        return all();
    }

    @Override
    public List<RedisServer> primaries() {
        return all();
    }

    @Override
    public RedisServer primaryOf(String key) {
        return server;
    }

    @Override
    public void close() {
        server.close();
    }
}
