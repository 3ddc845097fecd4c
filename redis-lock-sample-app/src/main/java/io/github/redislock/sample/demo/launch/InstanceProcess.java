package io.github.redislock.sample.demo.launch;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.beans.factory.DisposableBean;

/** Runs {@link InstanceB} with this instance's class path and configuration, and relays its log. */
public final class InstanceProcess implements DisposableBean {
    private static final List<String> SHARED_PROPERTIES = List.of("spring.", "redis-lock.", "logging.", "management.");

    private final Process process;
    private final CompletableFuture<Integer> port = new CompletableFuture<>();

    InstanceProcess(String[] args, Map<String, Object> settings) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command(args)).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", classPath());
        // Other users can read a command line, and one of these is a password.
        settings.forEach((name, value) ->
                builder.environment().put(name.toUpperCase(Locale.ROOT).replace('.', '_'), value.toString()));
        process = builder.start();

        Thread relay = new Thread(this::relayOutput, "instance-b-output");
        relay.setDaemon(true);
        relay.start();
    }

    /** Waits until the instance serves requests. */
    public int port() {
        return port.join();
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void destroy() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(15, TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
        }
    }

    private static List<String> command(String[] args) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-XX:TieredStopAtLevel=1");
        for (String name : System.getProperties().stringPropertyNames()) {
            if (SHARED_PROPERTIES.stream().anyMatch(name::startsWith)) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.add(InstanceB.class.getName());
        command.addAll(List.of(args));
        return command;
    }

    /** Under Maven, {@code java.class.path} is Maven's own and the application has a loader to itself. */
    private static String classPath() {
        if (InstanceB.class.getClassLoader() instanceof URLClassLoader loader) {
            return Arrays.stream(loader.getURLs())
                    .map(url -> Path.of(URI.create(url.toString())).toString())
                    .collect(Collectors.joining(File.pathSeparator));
        }
        return System.getProperty("java.class.path");
    }

    private void relayOutput() {
        try (BufferedReader output = process.inputReader()) {
            output.lines().forEach(line -> {
                if (line.startsWith(InstanceB.READY)) {
                    port.complete(Integer.valueOf(line.substring(InstanceB.READY.length())));
                } else {
                    System.out.println("[B] " + line);
                }
            });
        } catch (IOException | UncheckedIOException e) {
            // Stopping the process closes the stream under the reader.
            port.completeExceptionally(e);
        }
        port.completeExceptionally(new IllegalStateException("Instance B did not start: see the lines marked [B]"));
    }
}
