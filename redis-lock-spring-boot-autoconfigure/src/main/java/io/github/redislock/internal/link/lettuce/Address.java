package io.github.redislock.internal.link.lettuce;

import java.util.Objects;
import org.springframework.data.redis.connection.RedisNode;

/** A server's host and port, or with port 0 the path of its Unix socket. */
record Address(String host, int port) {

    static Address of(RedisNode node) {
        return new Address(Objects.requireNonNull(node.getHost()), Objects.requireNonNull(node.getPort()));
    }

    @Override
    public String toString() {
        return port == 0 ? host : host + ":" + port;
    }
}
