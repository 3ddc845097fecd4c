package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.ChildJvm;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The sample in a process of its own, known only by what it prints and serves. */
final class Sample implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ChildJvm jvm;
    private final String output;
    private final List<ProcessHandle> children;

    private Sample(ChildJvm jvm) {
        this.jvm = jvm;
        StringBuilder printed = new StringBuilder();
        String line = "";
        while (!line.startsWith("Open http")) {
            line = jvm.pollLine(PATIENCE).orElseThrow(() -> {
                close();
                return new AssertionError("The sample did not start:\n" + printed);
            });
            printed.append(line).append('\n');
        }
        output = printed.toString();
        children = ProcessHandle.of(jvm.pid()).orElseThrow().descendants().toList();
    }

    static Sample start(String... args) {
        return start(List.of(), args);
    }

    static Sample start(List<String> jvmOptions, String... args) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-XX:TieredStopAtLevel=1");
        String[] all =
                Stream.concat(Stream.of("--server.port=0"), Stream.of(args)).toArray(String[]::new);
        return new Sample(ChildJvm.start(options, SampleApplication.class, all));
    }

    /** Everything that it printed while starting. */
    String output() {
        return output;
    }

    /** The port in the printed line that begins with this label. */
    int port(String label) {
        Matcher line =
                Pattern.compile("(?m)^" + label + " .*127\\.0\\.0\\.1:(\\d+)").matcher(output);
        assertThat(line.find()).as("an address for %s in:%n%s", label, output).isTrue();
        return Integer.parseInt(line.group(1));
    }

    Instance a() {
        return new Instance("http://127.0.0.1:" + port("Instance A"));
    }

    Instance b() {
        return new Instance("http://127.0.0.1:" + port("Instance B"));
    }

    /** The processes that it had started by the time it was ready. */
    List<ProcessHandle> children() {
        return children;
    }

    /** Signals instance A alone, so it gets no help from a terminal in stopping the rest. */
    void stop() {
        ProcessHandle.of(jvm.pid()).ifPresent(ProcessHandle::destroy);
        jvm.awaitExit();
    }

    void kill() {
        jvm.kill();
    }

    @Override
    public void close() {
        try {
            stop();
        } finally {
            kill();
            Stream.ofNullable(children).flatMap(List::stream).forEach(ProcessHandle::destroyForcibly);
        }
    }

    record Instance(String url) {

        Reply get(String path) {
            return send("GET", path, "").join();
        }

        Reply post(String path, String body) {
            return send("POST", path, body).join();
        }

        /** The body is JSON written with single quotes. */
        CompletableFuture<Reply> send(String method, String path, String body) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                    .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                    .header("Content-Type", "application/json")
                    .timeout(PATIENCE)
                    .build();
            return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .thenApply(response -> new Reply(response.statusCode(), response.body()));
        }
    }

    record Reply(int status, String body) {

        JsonNode expect(int expected) {
            assertThat(status).as("the status of %s", body).isEqualTo(expected);
            return JsonMapper.shared().readTree(body);
        }
    }
}
