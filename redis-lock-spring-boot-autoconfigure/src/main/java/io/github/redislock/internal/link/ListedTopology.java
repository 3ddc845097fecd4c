package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisConnectionFailureException;

/** One primary among servers that the application lists, found by asking each for its role. */
final class ListedTopology implements Topology.OnePrimary {

    private final List<Address> servers;
    private final Survey survey;
    private final Owner owner;
    private volatile @Nullable Address primary;

    ListedTopology(List<Address> servers, Survey survey, Owner owner) {
        this.servers = servers;
        this.survey = survey;
        this.owner = owner;
    }

    @Override
    public @Nullable Address primary() {
        return primary;
    }

    @Override
    public void check(boolean pressing) {
        if (pressing || primary == null) {
            survey.run(servers, this::ask, claims -> false, this::choose);
        }
    }

    private CompletableFuture<Optional<Claim>> ask(Address server) {
        Command role = new Command("ROLE");
        return owner.ask(server, role).thenApply(answered -> {
            if (servers.size() == 1 && !role.succeeded()) {
                return Optional.of(new Claim(server, 0));
            }
            List<String> words = role.words();
            if (words.get(0).equals("master")) {
                boolean followed = role.reply().join().get(words.size() - 1) instanceof List<?> list && !list.isEmpty();
                return Optional.of(new Claim(server, followed ? 1 : 0));
            }
            return servers.size() == 1
                    ? Optional.of(new Claim(new Address(words.get(1), Integer.parseInt(words.get(2))), 1))
                    : Optional.empty();
        });
    }

    /**
     * Chooses the primary. If two servers say that they are primary, all instances must choose the same one: the one
     * that has replicas, or else the first.
     */
    private void choose(List<Optional<Claim>> claims) {
        primary = claims.stream()
                .flatMap(Optional::stream)
                .reduce((first, other) -> other.weight() > first.weight() ? other : first)
                .orElseThrow(() -> new RedisConnectionFailureException("None of " + servers + " answers as a primary"))
                .primary();
    }

    private record Claim(Address primary, int weight) {}
}
