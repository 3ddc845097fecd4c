package io.github.redislock.autoconfigure;

import java.util.List;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.springframework.boot.jdbc.init.DataSourceScriptDatabaseInitializer;
import org.springframework.boot.sql.init.DatabaseInitializationMode;
import org.springframework.boot.sql.init.DatabaseInitializationSettings;

/**
 * Runs the commit guard's schema as Boot runs other schemas. This is a separate class, because Boot's JDBC support is
 * optional.
 */
record GuardSchema(RedisLockProperties.InitializeSchema when) implements BiConsumer<DataSource, String> {

    @Override
    public void accept(DataSource dataSource, String location) {
        DatabaseInitializationSettings settings = new DatabaseInitializationSettings();
        settings.setSchemaLocations(List.of(location));
        settings.setMode(DatabaseInitializationMode.valueOf(when.name()));
        // Instances that start together race to create the table. A table that is still missing fails the next step.
        settings.setContinueOnError(true);
        new DataSourceScriptDatabaseInitializer(dataSource, settings).initializeDatabase();
    }
}
