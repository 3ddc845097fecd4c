package io.github.redislock.database;

import io.github.redislock.fixtures.RedisServer;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two instances on one Redis and one database, with Boot's defaults but for the given properties. */
final class Fleet implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final RedisServer redis = RedisServer.start();
    final Instance a;
    final Instance b;

    Fleet(List<String> database, String... properties) {
        List<String> all =
                Stream.concat(database.stream(), Stream.of(properties)).toList();
        a = new Instance(redis, all, "spring.jpa.hibernate.ddl-auto=update");
        b = new Instance(redis, all, "spring.jpa.hibernate.ddl-auto=none");
    }

    /** Posts to both instances in turn, and returns the statuses. */
    List<Integer> post(String path, int requests, int atATime) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(atATime);
        try {
            List<Future<Integer>> answers = IntStream.range(0, requests)
                    .mapToObj(i -> HttpRequest.newBuilder((i % 2 == 0 ? a : b).uri(path))
                            .POST(HttpRequest.BodyPublishers.noBody())
                            .build())
                    .map(request -> callers.submit(() -> HTTP.send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode()))
                    .toList();
            List<Integer> statuses = new ArrayList<>();
            for (Future<Integer> answer : answers) {
                statuses.add(answer.get());
            }
            return statuses;
        } finally {
            callers.shutdownNow();
        }
    }

    @Override
    public void close() {
        a.close();
        b.close();
        redis.close();
    }
}
