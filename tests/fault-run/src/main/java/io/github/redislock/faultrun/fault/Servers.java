package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Route.Topology;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;

/** The Redis processes that hold the locks. */
sealed interface Servers extends AutoCloseable permits Standalone, Replicated {

    static Servers start(Topology topology) {
        return switch (topology) {
            case STANDALONE -> new Standalone(RedisServer.start());
            case SENTINEL -> new Sentinel();
            case CLUSTER -> new Cluster();
        };
    }

    Topology topology();

    /** Everything that a client may connect to. */
    List<RedisServer> all();

    /** What a client is configured with. */
    List<RedisServer> entries();

    List<RedisServer> primaries();

    RedisServer primaryOf(String key);

    @Override
    void close();
}
