package io.github.redislock.sample.demo.race;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Sends a story's callers all at once, half to each instance, and reads what they left in the database. */
@Component
class Race {
    private final Executor threadPerCall = new SimpleAsyncTaskExecutor("race-");
    private final Map<String, Story> stories;
    private final Instances instances;

    Race(Map<String, Story> stories, Instances instances) {
        this.stories = stories;
        this.instances = instances;
    }

    Story story(String name) {
        Story story = stories.get(name);
        if (story == null) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "story must be one of " + new TreeSet<>(stories.keySet()));
        }
        return story;
    }

    Report compare(String name, String subject) {
        return new Report(story(name).title(), run(name, subject, false), run(name, subject, true));
    }

    Outcome run(String name, String subject, boolean locked) {
        Story story = story(name);
        story.reset(subject);
        int each = Story.CALLERS / 2;
        List<CompletableFuture<Span>> calls = IntStream.range(0, Story.CALLERS)
                .mapToObj(i -> new Caller(i < each ? Caller.Instance.A : Caller.Instance.B, i % each + 1))
                .map(caller -> new Instances.Call(name, subject, caller, locked))
                .map(call -> CompletableFuture.supplyAsync(() -> instances.send(call), threadPerCall))
                .toList();
        try {
            // Waits for all even if one fails, so that no straggler runs into the next race.
            CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return new Outcome(
                story.expected(subject),
                story.actual(subject),
                calls.stream().map(CompletableFuture::join).toList());
    }

    record Report(String title, Outcome unlocked, Outcome locked) {}
}
