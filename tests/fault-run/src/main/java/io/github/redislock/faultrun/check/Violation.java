package io.github.redislock.faultrun.check;

/** A broken guarantee, with the events that show it. */
public record Violation(Rule rule, long time, String evidence) {

    /** What the checker asserts. */
    public enum Rule {
        ONE_HOLDER,
        NO_WRITER_BESIDE_A_READER,
        NO_MORE_HOLDERS_THAN_PERMITS,
        ONE_LEADER,
        TOKENS_RISE,
        NO_WRITE_LOST,
        CALLS_MEET_DEADLINES,
        PROGRESS_RESUMES,
        NO_LOSS_WITHOUT_CAUSE,
        NO_LOSS_IN_A_SHORT_PAUSE,
        NOBODY_IS_OVERTAKEN,
        BUSY_NEEDS_A_HOLDER,
        API_CONTRACT,
        NOTHING_LEFT_OVER
    }

    @Override
    public String toString() {
        return rule + ": " + evidence;
    }
}
