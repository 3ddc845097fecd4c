package io.github.redislock.sample.demo.launch;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import org.h2.jdbcx.JdbcDataSource;
import org.h2.tools.Server;
import org.springframework.beans.factory.DisposableBean;

/** An H2 database in this JVM's memory, served on a free loopback port so that instance B can share it. */
final class EmbeddedDatabase implements DisposableBean {
    private static final String HOST = "127.0.0.1";
    private static final String USER = "sample";

    // Whoever can log in to H2 can run code in this JVM.
    private final String password = UUID.randomUUID().toString();
    private final Connection keepAlive;
    private final Server server;

    EmbeddedDatabase() throws SQLException {
        // H2 has no other way to choose the interface, and reads this as its classes load.
        System.setProperty("h2.bindAddress", HOST);
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:sample;DB_CLOSE_ON_EXIT=FALSE");
        keepAlive = database.getConnection(USER, password);
        server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    }

    Map<String, Object> settings() {
        return Map.of(
                "spring.datasource.url",
                "jdbc:h2:tcp://" + HOST + ":" + server.getPort() + "/mem:sample;LOCK_TIMEOUT=10000",
                "spring.datasource.username",
                USER,
                "spring.datasource.password",
                password);
    }

    @Override
    public void destroy() throws SQLException {
        server.stop();
        keepAlive.close();
    }

    @Override
    public String toString() {
        return "H2 in memory, " + HOST + ":" + server.getPort();
    }
}
