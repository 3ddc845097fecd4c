package io.github.redislock.sample.demo.race;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** What a run should have left in the database, what it left, and who worked when. */
record Outcome(String label, String expected, Story.Stored actual, List<Span> spans) {

    @JsonProperty
    boolean correct() {
        return expected.equals(actual.summary());
    }
}
