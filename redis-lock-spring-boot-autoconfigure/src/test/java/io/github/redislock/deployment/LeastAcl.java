package io.github.redislock.deployment;

import io.github.redislock.fixtures.RedisCluster;
import io.github.redislock.fixtures.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The ACL rules of docs/deployment.md, read from there so that what is documented is what is tested. */
final class LeastAcl {
    static final String USER = "locks";
    static final String PASSWORD = "secret";

    private LeastAcl() {}

    /** Creates the user, with these rules after the documented ones. */
    static RedisServer apply(RedisServer server, String... more) {
        server.command(Stream.concat(documented(0), Stream.of(more)).toArray(String[]::new));
        return server;
    }

    static RedisCluster apply(RedisCluster cluster) {
        cluster.nodes().forEach(node -> apply(node).command(documented(1).toArray(String[]::new)));
        return cluster;
    }

    /** What the server has refused, but for clients naming themselves and Redisson trying out a channel. */
    static List<String> refusals(RedisServer server) {
        return ((List<?>) server.command("ACL", "LOG", "100"))
                .stream()
                        .map(entry -> (List<?>) entry)
                        .map(fields -> String.valueOf(fields.get(fields.indexOf("object") + 1)))
                        .filter(object -> !object.startsWith("client") && !object.equals("test1"))
                        .toList();
    }

    private static Stream<String> documented(int index) {
        try {
            String command = Pattern.compile("ACL SETUSER[^`]+")
                    .matcher(Files.readString(Path.of("..", "docs", "deployment.md")))
                    .results()
                    .toList()
                    .get(index)
                    .group();
            return Pattern.compile("\\s+").splitAsStream(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
