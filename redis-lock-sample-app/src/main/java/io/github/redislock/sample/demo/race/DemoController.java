package io.github.redislock.sample.demo.race;

import io.github.redislock.sample.web.Name;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/demo")
class DemoController {
    private final Race race;
    private final Stall stall;
    private final Stopwatch stopwatch;
    private final Track track;

    DemoController(Race race, Stall stall, Stopwatch stopwatch, Track track) {
        this.race = race;
        this.stall = stall;
        this.stopwatch = stopwatch;
        this.track = track;
    }

    @PostMapping("/races")
    Race.Report race(@RequestBody @Valid RaceRequest request) {
        return track.alone(() -> race.compare(request.story(), request.subject()));
    }

    @PostMapping("/stalls")
    Stall.Report stall(@RequestBody @Valid StallRequest request) {
        return track.alone(() -> stall.run(request.subject()));
    }

    /** One caller's part in a race, sent by instance A. */
    @PostMapping("/calls")
    Span call(@RequestBody @Valid Instances.Call call) {
        Story story = race.story(call.story());
        return stopwatch.time(call.caller(), () -> story.act(call.subject(), call.caller(), call.locked()));
    }

    record RaceRequest(@NotNull String story, @Name String subject) {}

    record StallRequest(@Name String subject) {}
}
