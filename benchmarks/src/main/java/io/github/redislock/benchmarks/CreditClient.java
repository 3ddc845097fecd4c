package io.github.redislock.benchmarks;

import io.github.redislock.fixtures.DatabaseServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/** Starts one instance of {@link CreditService}, and calls it over HTTP. */
final class CreditClient implements Client {
    private static final Supplier<DatabaseServer> DATABASE =
            SingletonSupplier.of(ThrowingSupplier.of(CreditClient::startDatabase));
    private static final Set<String> OPENED = ConcurrentHashMap.newKeySet();
    private static final AtomicLong CALLS = new AtomicLong();

    private final JdbcTemplate jdbc;
    private final String url;

    CreditClient(Address address, String path, boolean guard) {
        // The JDK keeps only five idle connections by default.
        System.setProperty("http.maxConnections", "100");
        ApplicationContext context = new SpringApplicationBuilder(CreditService.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(own -> own.getBeanFactory().registerSingleton("address", address))
                .properties(DATABASE.get().properties().toArray(String[]::new))
                .properties(
                        "server.address=" + Address.HOST, "server.port=0", "server.tomcat.max-keep-alive-requests=-1")
                .properties("spring.data.redis.host=" + Address.HOST, "spring.data.redis.port=" + address.port())
                .properties(
                        "redis-lock.commit-guard.enabled=" + guard, "redis-lock.commit-guard.initialize-schema=always")
                .run();
        jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("create table if not exists account (name text primary key, balance bigint)");
        url = "http://" + Address.HOST + ":" + context.getEnvironment().getProperty("local.server.port") + "/" + path
                + "/";
    }

    private static DatabaseServer startDatabase() throws IOException {
        DatabaseServer server = DatabaseServer.postgres();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> ThrowingConsumer.<DatabaseServer>of(DatabaseServer::close)
                        .accept(server)));
        return server;
    }

    @Override
    public void hold(Request request, Runnable work) throws IOException {
        String account = request.name();
        if (!OPENED.contains(account)) {
            jdbc.update("insert into account values (?, 0) on conflict do nothing", account);
            OPENED.add(account);
        }
        long call = CALLS.incrementAndGet();
        CreditService.WORK.put(call, work);
        HttpURLConnection http = (HttpURLConnection)
                URI.create(url + account + "/" + call).toURL().openConnection();
        http.setRequestMethod("POST");
        // This throws unless the answer is a success.
        http.getInputStream().close();
    }
}
