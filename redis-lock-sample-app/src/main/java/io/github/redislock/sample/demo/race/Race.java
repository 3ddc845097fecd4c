package io.github.redislock.sample.demo.race;

import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.ErrorResponseException;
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
        return new Report(story(name).title(subject), run(name, subject, false, true), run(name, subject, true, true));
    }

    /** Runs all of a story's code once. Its disturbance comes before the callers, so that no lock is lost. */
    void warmUp(String name, String subject, boolean locked) {
        AtomicBoolean once = new AtomicBoolean(true);
        story(name).whileCallersRun(subject, () -> once.getAndSet(false));
        run(name, subject, locked, false);
    }

    private Outcome run(String name, String subject, boolean locked, boolean disturbed) {
        Story story = story(name);
        story.reset(subject);
        int each = Story.CALLERS / 2;
        List<CompletableFuture<Span>> calls = IntStream.range(0, Story.CALLERS)
                .mapToObj(i -> new Caller(i < each ? Caller.Instance.A : Caller.Instance.B, i % each + 1))
                .map(caller -> new Instances.Call(name, subject, caller, locked))
                .map(call -> CompletableFuture.supplyAsync(() -> instances.send(call), threadPerCall))
                .toList();
        CompletableFuture<Void> all = CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new));
        // On a thread of its own, so that a Redis that hangs is reported by the callers.
        CompletableFuture<Void> disturbance = CompletableFuture.runAsync(
                () -> story.whileCallersRun(subject, () -> disturbed && !all.isDone()), threadPerCall);
        try {
            // Waits for all even if one fails, so that no straggler runs into the next race.
            join(all);
        } catch (ErrorResponseException e) {
            throw stopped(e, subject);
        }
        join(disturbance);
        return new Outcome(
                story.label(locked),
                story.expected(subject),
                story.actual(subject),
                calls.stream().map(CompletableFuture::join).toList());
    }

    /** Throws what the work threw. */
    static <T> T join(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** One caller's refusal goes on to say that nothing was changed, which is not true of the race. */
    private static ResponseStatusException stopped(ErrorResponseException refusal, String subject) {
        String reason = String.valueOf(refusal.getBody().getDetail()).split("\\.", 2)[0];
        return new ResponseStatusException(
                refusal.getStatusCode(),
                reason + ". The race stopped, and has already overwritten the data of \"" + subject + "\".",
                refusal);
    }

    record Report(String title, Outcome unlocked, Outcome locked) {}
}
