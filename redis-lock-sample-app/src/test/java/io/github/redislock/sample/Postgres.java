package io.github.redislock.sample;

import io.github.redislock.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.springframework.util.FileSystemUtils;

/** A new PostgreSQL cluster on a free loopback port, from the installation that {@code pg_config} names. */
final class Postgres {
    static final String USER = "sample";

    final String password = UUID.randomUUID().toString();

    private final Path home = Files.createTempDirectory("redis-lock-postgres");
    private final int port = RedisServer.freePort();
    private final Path programs;

    Postgres() throws IOException, InterruptedException {
        programs = Path.of(Programs.run(home, List.of(Programs.find("pg_config").toString(), "--bindir")));
        Files.writeString(home.resolve("password"), password);
        if (Programs.ROOT) {
            Programs.run(home, List.of("chown", "-R", "nobody", "."));
        }
        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-A", "scram-sha-256", "-U", USER, "--pwfile=password");
        String options = "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off";
        run("pg_ctl", "-l", "log", "-o", options, "start");
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    void close() throws IOException, InterruptedException {
        run("pg_ctl", "-m", "immediate", "stop");
        FileSystemUtils.deleteRecursively(home);
    }

    private void run(String program, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(Programs.ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "-D", "data"));
        command.addAll(List.of(args));
        Programs.run(home, command);
    }
}
