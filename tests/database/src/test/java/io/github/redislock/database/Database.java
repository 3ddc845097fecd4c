package io.github.redislock.database;

import io.github.redislock.fixtures.DatabaseServer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/** Each server starts when a test first needs it, and ends with the JVM. */
enum Database {
    H2(null),
    POSTGRESQL(DatabaseServer::postgres),
    MARIADB(DatabaseServer::mariaDb),
    MYSQL(DatabaseServer::mySql);

    @SuppressWarnings("ImmutableEnumChecker")
    private final Supplier<List<String>> properties;

    Database(Callable<DatabaseServer> start) {
        properties = SingletonSupplier.of(() -> start == null
                ? List.of("spring.datasource.url=jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE")
                : ThrowingSupplier.of(() -> untilExit(start.call())).get());
    }

    List<String> properties() {
        return properties.get();
    }

    boolean keepsSnapshot() {
        return this == MARIADB || this == MYSQL;
    }

    private static List<String> untilExit(DatabaseServer server) {
        SpringApplication.getShutdownHandlers()
                .add(() -> ThrowingConsumer.<DatabaseServer>of(DatabaseServer::close)
                        .accept(server));
        return server.properties();
    }
}
