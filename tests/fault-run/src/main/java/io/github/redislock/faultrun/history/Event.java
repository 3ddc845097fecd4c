package io.github.redislock.faultrun.history;

/** One line of a history. Times are {@link System#nanoTime()}, which the JVMs of one Linux machine share. */
public sealed interface Event {

    /** The source of what the run itself records, and the target of a fault that reaches every worker. */
    String RUN = "run";

    long time();

    /** How a name is held. */
    enum Mode {
        EXCLUSIVE,
        READ,
        PERMIT,
        LEADER
    }

    /** Something began that has {@code limit} nanoseconds to end. */
    record Called(long time, String worker, long id, String what, long limit) implements Event {}

    record Returned(long time, String worker, long id, String outcome) implements Event {}

    /**
     * The worker had the lease at {@code since}, and still believed that it held it when it asked after {@code time}. The
     * interval can only understate the belief, however the worker was paused.
     *
     * @param token the fencing token, or 0
     */
    record Held(long time, String worker, long lease, String name, Mode mode, int permits, long since, long token)
            implements Event {}

    /** A renewing lease ended before its holder closed it. */
    record Lost(long time, String worker, long lease, String name, long ttl) implements Event {}

    /** A lease began with this much of its ttl left. */
    record Began(long time, String worker, String name, long ttl, long remaining) implements Event {}

    /** How a wait ended, as far as it says anything of one name. */
    enum Ending {
        GRANTED,
        BUSY,
        UNAVAILABLE,
        /** It was cancelled or interrupted, or was for several names. It may have had the key meanwhile. */
        UNCLEAR
    }

    /**
     * A call waited for a name from {@code since}.
     *
     * @param inOrder whether each worker has only one caller for the name, so that the order of arrival is strict
     */
    record Waited(long time, String worker, String name, long since, Ending ending, boolean inOrder) implements Event {}

    /** The fenced store acknowledged this value of the name's counter. */
    record Wrote(long time, String worker, String name, long value, long token) implements Event {}

    /** The fenced store refused a stale token. */
    record FencedOff(long time, String worker, String name, long token) implements Event {}

    /** The counter's value at the end. */
    record Stored(long time, String name, long value) implements Event {}

    /** The API broke its contract in a way that one worker can see by itself. */
    record Misbehaved(long time, String worker, String what) implements Event {}

    /** The process did not run between {@code since} and {@code time}: it was stopped, or starved of CPU. */
    record Stalled(long time, String worker, long since) implements Event {}

    /** The worker has warmed up and started its threads. */
    record Ready(long time, String worker) implements Event {}

    /** The worker has finished the step of its shutdown that it was asked for. */
    record Done(long time, String worker, String step) implements Event {}

    /** The worker's process is about to be killed, or has ended. */
    record Ended(long time, String worker) implements Event {}

    /** A fault begins. One that is {@code harmless} must not cost a lease. */
    record Injected(long time, String target, String kind, boolean harmless) implements Event {}

    /** Every fault is over, and this name must be held again soon. */
    record Due(long time, String name) implements Event {}

    /** The run has stopped waiting for what was due, and goes on. */
    record RoundOver(long time) implements Event {}

    /** A line of a worker's log. */
    record Logged(long time, String worker, String line) implements Event {}

    /** Something outlived the work that it served. */
    record LeftOver(long time, String where, String what) implements Event {}
}
