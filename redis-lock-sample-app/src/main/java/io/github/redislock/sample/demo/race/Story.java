package io.github.redislock.sample.demo.race;

import java.util.List;

/** One use of the shop, made raceable. Its subject is the item or coin that the callers compete for. */
interface Story {
    int CALLERS = 8;

    String title();

    void reset(String subject);

    /** Does one caller's work. Locked or not, it is one transaction. */
    void act(String subject, Caller caller, boolean locked);

    /** The result if all {@link #CALLERS} had taken turns. */
    String expected(String subject);

    Stored actual(String subject);

    /** What the database holds: a summary to compare with {@link #expected}, and the rows behind it. */
    record Stored(String summary, List<String> rows) {}
}
