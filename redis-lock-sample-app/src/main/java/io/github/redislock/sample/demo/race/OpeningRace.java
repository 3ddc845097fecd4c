package io.github.redislock.sample.demo.race;

import io.github.redislock.sample.demo.launch.Deployment;
import java.util.Optional;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;
import org.springframework.web.ErrorResponseException;

/** Races each story once as instance A starts, and prints the outcome. */
@Component
class OpeningRace implements ApplicationRunner {
    private final Optional<Deployment> deployment;
    private final Instances instances;
    private final Race race;
    private final Track track;

    OpeningRace(Optional<Deployment> deployment, Instances instances, Race race, Track track) {
        this.deployment = deployment;
        this.instances = instances;
        this.race = race;
        this.track = track;
    }

    @Override
    public void run(ApplicationArguments args) {
        deployment.ifPresent(this::show);
    }

    private void show(Deployment deployment) {
        String a = instances.url(Caller.Instance.A);
        String b = instances.url(Caller.Instance.B);
        System.out.printf("%nRedis       %s%nDatabase    %s%n", deployment.redis(), deployment.database());
        System.out.printf(
                "Instance A  %s (pid %s)%n", a, ProcessHandle.current().pid());
        System.out.printf("Instance B  %s (pid %s)%n", b, deployment.instanceB().pid());
        try {
            System.out.print(track.alone(this::raceAll));
        } catch (ErrorResponseException e) {
            System.out.printf("%nThe race could not run: %s%n", e.getBody().getDetail());
        }
        System.out.printf("%nOpen %s to run them yourself. Ctrl-C stops everything.%n", a);
    }

    private String raceAll() {
        // A first request loads classes for so long that one instance could finish before the other begins.
        race.warmUp("credit", "BTC", true);
        // The same goes for the first async lock, and for the first connection that flushes Redis.
        race.warmUp("flush", "BTC", false);
        return compare("images", "teapot") + compare("credit", "BTC") + compare("transfer", "BTC");
    }

    private String compare(String story, String subject) {
        Race.Report report = race.compare(story, subject);
        return String.format("%n%s%n", report.title())
                + line("without the lock", report.unlocked())
                + line("with the lock", report.locked());
    }

    private static String line(String label, Outcome outcome) {
        return String.format(
                "  %-16s  %-5s  expected %s, got %s%n",
                label,
                outcome.correct() ? "right" : "WRONG",
                outcome.expected(),
                outcome.actual().summary());
    }
}
