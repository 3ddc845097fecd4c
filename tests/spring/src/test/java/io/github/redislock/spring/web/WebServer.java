package io.github.redislock.spring.web;

import io.github.redislock.fixtures.RedisServer;
import io.github.redislock.spring.TestRedis;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** An application that serves HTTP on a free port. */
record WebServer(ConfigurableApplicationContext context) implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    WebServer(TestRedis redis, WebApplicationType stack, Class<?>... beans) {
        this(redis.boot(
                Map.of(
                        "spring.main.web-application-type",
                        stack,
                        "server.address",
                        RedisServer.HOST,
                        "server.port",
                        0,
                        "server.shutdown",
                        "immediate"),
                beans));
    }

    HttpResponse<String> post(String path) {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + RedisServer.HOST + ":" + port + path))
                .POST(HttpRequest.BodyPublishers.noBody())
                .timeout(TestRedis.PATIENCE)
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    @Override
    public void close() {
        context.close();
    }
}
