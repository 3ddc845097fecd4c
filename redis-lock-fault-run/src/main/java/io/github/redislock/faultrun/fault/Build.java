package io.github.redislock.faultrun.fault;

import java.io.File;
import java.nio.file.Path;

/** The library as the workers run it: as it is, or with a bug planted from outside. */
public record Build(String classPath, boolean replicaAck) {

    public static Build unchanged() {
        return new Build(System.getProperty("java.class.path"), true);
    }

    /** Classes and scripts in this directory take the place of the library's. */
    public Build shadowedBy(Path directory) {
        return new Build(directory + File.pathSeparator + classPath, replicaAck);
    }

    public Build withoutReplicaAck() {
        return new Build(classPath, false);
    }
}
