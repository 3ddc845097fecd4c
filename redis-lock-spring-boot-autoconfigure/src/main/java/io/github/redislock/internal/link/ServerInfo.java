package io.github.redislock.internal.link;

import java.util.regex.Pattern;

/** What locks need from the text of {@code INFO}. */
public record ServerInfo(String text) {
    private static final Pattern ONLINE_REPLICA = Pattern.compile("^slave\\d+:.*state=online", Pattern.MULTILINE);

    /** Stands in where {@code INFO} is refused. */
    public static final ServerInfo UNKNOWN = new ServerInfo("");

    /** A replica that is still loading its first copy can neither acknowledge nor be promoted, so it does not count. */
    int onlineReplicas() {
        return (int) ONLINE_REPLICA.matcher(text).results().count();
    }

    public boolean isReplica() {
        return field("role").equals("slave");
    }

    /** A primary keeps its backlog for an hour, by default, after its last replica has gone. */
    boolean hasBacklog() {
        return field("repl_backlog_active").equals("1");
    }

    String runId() {
        return field("run_id");
    }

    /** 0 if this part of {@code INFO} was not asked for. */
    long uptimeSeconds() {
        String seconds = field("uptime_in_seconds");
        return seconds.matches("\\d{1,18}") ? Long.parseLong(seconds) : 0;
    }

    /** Whether this is one plain server, and not a Cluster node or a proxy that routes by key. */
    public boolean isStandalone() {
        return field("redis_mode").equals("standalone") || field("server_mode").equals("standalone");
    }

    /** The field's value, or "" if there is none. */
    public String field(String name) {
        return text.lines()
                .filter(line -> line.startsWith(name + ":"))
                .findFirst()
                .map(line -> line.substring(name.length() + 1))
                .orElse("");
    }
}
