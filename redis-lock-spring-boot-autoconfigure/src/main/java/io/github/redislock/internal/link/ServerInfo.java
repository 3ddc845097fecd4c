package io.github.redislock.internal.link;

import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** What locks need from the text of {@code INFO}. */
record ServerInfo(String text) {

    /** Stands in where {@code INFO} is refused. */
    static final ServerInfo REFUSED = new ServerInfo("");

    /** Port 0 marks a placeholder, or a client such as {@code redis-cli --replica}, which never acknowledges. */
    private static final Pattern REPLICA = Pattern.compile("slave\\d+:(?!.*\\bport=0\\b).*");

    boolean isRefused() {
        return text.isEmpty();
    }

    /**
     * How many replicas are online, or nothing if the text leaves that open. One that is still loading its first copy
     * can neither acknowledge nor be promoted, so it does not count.
     */
    OptionalInt replicas() {
        List<String> listed = text.lines().filter(REPLICA.asMatchPredicate()).toList();
        int online = (int)
                listed.stream().filter(line -> line.contains("state=online")).count();
        // Redis itself always reports on the backlog, so a text without it has been edited.
        boolean complete = field("connected_slaves").equals(Integer.toString(listed.size()))
                && !field("repl_backlog_active").isEmpty();
        return online > 0 || (complete && !text.contains(",port=0,")) ? OptionalInt.of(online) : OptionalInt.empty();
    }

    boolean isReplica() {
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
    boolean isStandalone() {
        return field("redis_mode").equals("standalone") || field("server_mode").equals("standalone");
    }

    /** The field's value, or "" if there is none. */
    String field(String name) {
        return text.lines()
                .filter(line -> line.startsWith(name + ":"))
                .findFirst()
                .map(line -> line.substring(name.length() + 1))
                .orElse("");
    }
}
