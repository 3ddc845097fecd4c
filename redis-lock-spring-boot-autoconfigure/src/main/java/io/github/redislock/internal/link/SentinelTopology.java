package io.github.redislock.internal.link;

import io.github.redislock.internal.Text;
import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.Layout;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;

/**
 * The primary that the sentinels name. All are asked all the time, as a demoted primary keeps its connections and takes
 * writes for seconds.
 *
 * <p>Each failover raises the epoch, so the highest that was ever heard wins: a sentinel that missed a failover cannot
 * lead back to the old primary.
 */
final class SentinelTopology implements Topology.OnePrimary {

    /**
     * Sentinels that are set up again count epochs from zero. They are trusted when they all agree and the known
     * primary has failed for this long.
     */
    private static final long FRESH_START = TimeUnit.SECONDS.toNanos(10);

    private final Layout.Sentinel group;
    private final Survey survey;
    private final Owner owner;

    private volatile @Nullable Answer believed;
    private volatile long confirmedAt = System.nanoTime();
    private volatile long workedAt = System.nanoTime();
    private int checks;

    SentinelTopology(Layout.Sentinel group, Survey survey, Owner owner) {
        this.group = group;
        this.survey = survey;
        this.owner = owner;
    }

    @Override
    public @Nullable Address primary() {
        Answer current = believed;
        return current == null ? null : current.primary();
    }

    @Override
    public boolean confirmedSince(Address primary, long time) {
        return confirmedAt - time >= 0 && primary.equals(primary());
    }

    @Override
    public void check(boolean pressing) {
        long now = System.nanoTime();
        workedAt = pressing ? workedAt : now;
        if (checks++ % 2 == 0 || pressing) {
            survey.run(
                    group.sentinels(),
                    this::ask,
                    answers -> 2 * votesFor(newest(answers).primary(), answers)
                            > group.sentinels().size(),
                    answers -> conclude(answers, now));
        }
    }

    private CompletableFuture<Answer> ask(Address sentinel) {
        // The first reply has an address too, but that one changes only when the failover has ended. In this order, a
        // failover between the two cannot give the new epoch to the old address.
        Command state = Command.of("SENTINEL", "MASTER", group.name());
        Command address = Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", group.name());
        return owner.ask(sentinel, state, address).thenApply(answered -> {
            List<String> words = address.words();
            if (words.size() < 2) {
                throw new RedisConnectionFailureException(
                        "The sentinel at " + sentinel + " knows no master named " + Text.quote(group.name()));
            }
            List<String> fields = state.succeeded() ? state.words() : List.of();
            int epochAt = fields.indexOf("config-epoch") + 1;
            Answer answer = new Answer(
                    epochAt == 0 ? 0 : Long.parseLong(fields.get(epochAt)),
                    new Address(words.get(0), Integer.parseInt(words.get(1))));
            // This answer may come too late for its survey.
            followIfNewer(answer);
            return answer;
        });
    }

    private synchronized void followIfNewer(Answer answer) {
        if (believed != null && answer.epoch() > believed.epoch()) {
            believed = answer;
        }
    }

    private synchronized void conclude(List<Answer> answers, long askedAt) {
        Answer newest = newest(answers);
        Answer current = believed;
        int votes = votesFor(newest.primary(), answers);
        if (current == null || newest.epoch() > current.epoch()) {
            current = newest;
        } else if (newest.epoch() == current.epoch()) {
            current = isHalf(votes) && votes > votesFor(current.primary(), answers) ? newest : current;
        } else if (votes == group.sentinels().size()
                && (newest.primary().equals(current.primary()) || askedAt - workedAt >= FRESH_START)) {
            current = newest;
        }
        believed = current;
        if (isHalf(votesFor(current.primary(), answers))) {
            confirmedAt = askedAt;
        }
    }

    private boolean isHalf(int votes) {
        return 2 * votes >= group.sentinels().size();
    }

    private static Answer newest(List<Answer> answers) {
        return Collections.max(
                answers,
                Comparator.comparingLong(Answer::epoch)
                        .thenComparingInt(answer -> votesFor(answer.primary(), answers)));
    }

    private static int votesFor(Address primary, List<Answer> answers) {
        return (int) answers.stream()
                .filter(answer -> answer.primary().equals(primary))
                .count();
    }

    private record Answer(long epoch, Address primary) {}
}
