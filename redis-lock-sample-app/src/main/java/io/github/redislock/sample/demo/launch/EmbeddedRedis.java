package io.github.redislock.sample.demo.launch;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.DisposableBean;
import redis.embedded.RedisServer;

/** A real {@code redis-server}, unpacked from a jar, on a free loopback port. */
final class EmbeddedRedis implements DisposableBean {
    private static final String HOST = "127.0.0.1";

    private final int port;
    private final RedisServer server;
    private final long pid;

    EmbeddedRedis() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        server = RedisServer.newRedisServer()
                .bind(HOST)
                .port(port)
                .setting("save \"\"")
                .build();
        List<ProcessHandle> earlier = ProcessHandle.current().children().toList();
        server.start();
        pid = ProcessHandle.current()
                .children()
                .filter(child -> !earlier.contains(child))
                .findAny()
                .orElseThrow()
                .pid();
    }

    Map<String, Object> settings() {
        return Map.of("spring.data.redis.host", HOST, "spring.data.redis.port", port, InstanceB.REDIS_PID, pid);
    }

    @Override
    public void destroy() throws IOException {
        server.stop();
    }

    @Override
    public String toString() {
        return "embedded, " + HOST + ":" + port;
    }
}
