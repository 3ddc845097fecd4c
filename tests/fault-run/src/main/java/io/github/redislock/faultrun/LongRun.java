package io.github.redislock.faultrun;

import io.github.redislock.faultrun.fault.Build;
import io.github.redislock.faultrun.worker.Client;
import io.github.redislock.faultrun.worker.Route.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Shares a number of faults among topologies, prints each result, and fails if any has a violation. */
public final class LongRun {

    private LongRun() {}

    /** Takes the number of faults, the seed, the topologies with commas between them, and the client. */
    public static void main(String[] args) throws IOException {
        long seed = Long.parseLong(args[1]);
        List<Topology> topologies = Arrays.stream(args[2].split(","))
                .map(name -> Topology.valueOf(name.strip().toUpperCase(Locale.ROOT)))
                .toList();
        Client client = Client.valueOf(args[3].toUpperCase(Locale.ROOT));
        int share = (int) Math.ceil(Double.parseDouble(args[0]) / topologies.size());
        boolean clean = true;
        for (Topology topology : topologies) {
            Path history = Path.of("target", "histories", topology + "-" + client + "-" + seed + ".tsv");
            Result result = new FaultRun(topology, seed, Build.unchanged().with(client), history.toAbsolutePath())
                    .inject(share);
            System.out.println(result);
            clean &= result.violations().isEmpty();
        }
        System.exit(clean ? 0 : 1);
    }
}
