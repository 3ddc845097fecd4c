package io.github.redislock.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The command line. */
final class Options {

    static final Path THIS_JDK = Path.of(System.getProperty("java.home"));

    List<Row> rows = Rows.GROUPS.stream()
            .filter(group -> !group.name().equals(Rows.ON_REQUEST))
            .flatMap(group -> group.rows().stream())
            .toList();
    List<Subject> subjects = List.of(Subject.values());
    int rounds = 3;
    Duration time = Duration.ofMillis(1500);
    Duration warmUp = Duration.ofSeconds(40);
    final List<String> jvmFlags = new ArrayList<>();
    boolean verbose;

    @Nullable
    Path virtualJdk = Runtime.version().feature() >= 21 ? THIS_JDK : null;

    /** @throws IllegalArgumentException naming the option that is wrong */
    Options(String... args) {
        for (String arg : args) {
            String[] parts = arg.split("=", 2);
            try {
                set(parts[0], parts.length > 1 ? parts[1] : "");
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(arg + ": " + e.getMessage(), e);
            }
        }
    }

    private void set(String option, String value) {
        List<String> names = List.of(value.split(",", -1));
        switch (option) {
            case "--rows" ->
                rows = names.stream().flatMap(name -> rows(name).stream()).toList();
            case "--subjects" -> subjects = names.stream().map(Options::subject).toList();
            case "--rounds" -> rounds = Integer.parseInt(value);
            case "--seconds" -> time = seconds(value);
            case "--warm-up" -> warmUp = seconds(value);
            case "--jvm" -> jvmFlags.add(value);
            case "--virtual-jdk" -> virtualJdk = Path.of(value);
            case "--verbose" -> verbose = true;
            default -> throw new IllegalArgumentException("no such option");
        }
        Assert.isTrue(rounds >= 1, "must be at least 1");
        Assert.isTrue(time.toMillis() >= 100, "must be at least 0.1");
        Assert.isTrue(virtualJdk == null || Files.isDirectory(virtualJdk.resolve("bin")), "must be a JDK's directory");
    }

    private static List<Row> rows(String name) {
        List<Row> rows = Rows.GROUPS.stream()
                .flatMap(group -> group.rows().stream()
                        .filter(row -> group.name().equals(name) || row.name().equals(name)))
                .toList();
        Assert.notEmpty(rows, "no row or group is called " + name);
        return rows;
    }

    private static Subject subject(String name) {
        return Arrays.stream(Subject.values())
                .filter(subject -> subject.label().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no subject is called " + name));
    }

    private static Duration seconds(String value) {
        return Duration.ofMillis(Math.round(Double.parseDouble(value) * 1000));
    }

    static String usage() {
        return "Options: --rows=A,B --subjects=A,B --rounds=N --seconds=S --warm-up=S --jvm=FLAG --virtual-jdk=DIR --verbose"
                + Rows.GROUPS.stream()
                        .map(group -> "\nRows of " + group.name() + ": "
                                + group.rows().stream().map(Row::name).toList())
                        .collect(Collectors.joining())
                + "\nSubjects: "
                + Arrays.stream(Subject.values()).map(Subject::label).toList();
    }
}
