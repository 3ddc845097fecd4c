package io.github.redislock.faultrun.fault;

import io.github.redislock.faultrun.worker.Client;
import java.io.File;
import java.nio.file.Path;

/** The library as the workers run it: as it is, or with a bug planted from outside. */
public record Build(String classPath, boolean replicaAck, Client client) {

    public static Build unchanged() {
        return new Build(System.getProperty("java.class.path"), true, Client.LETTUCE);
    }

    /** Classes and scripts in this directory take the place of the library's. */
    public Build shadowedBy(Path directory) {
        return new Build(directory + File.pathSeparator + classPath, replicaAck, client);
    }

    public Build withoutReplicaAck() {
        return new Build(classPath, false, client);
    }

    public Build with(Client other) {
        return new Build(classPath, replicaAck, other);
    }
}
