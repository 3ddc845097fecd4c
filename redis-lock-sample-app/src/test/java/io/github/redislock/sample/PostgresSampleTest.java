package io.github.redislock.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.DatabaseServer;
import io.github.redislock.fixtures.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The sample on PostgreSQL and on a Redis that it did not start. */
@Tag("wide")
class PostgresSampleTest extends SampleContract {
    @AutoClose
    private DatabaseServer postgres;

    @AutoClose
    private RedisServer redis;

    @BeforeAll
    void start() throws Exception {
        postgres = DatabaseServer.postgres();
        redis = RedisServer.start();
        // Instance B must get both system properties and arguments.
        sample = Sample.start(
                List.of("-Dspring.data.redis.host=127.0.0.1", "-Dspring.data.redis.port=" + redis.port()),
                "--spring.datasource.url=" + postgres.url(),
                "--spring.datasource.username=" + DatabaseServer.USER,
                "--spring.datasource.password=" + postgres.password());
    }

    @Override
    int redisPort() {
        return redis.port();
    }

    @Test
    void theFlushRaceLeavesTheDataOfAConfiguredRedisAlone() {
        redis.command("SET", "precious", "data");

        sample.a().post("/demo/races", "{'story': 'flush', 'subject': 'ADA'}").expect(200);

        assertThat(redis.command("GET", "precious")).isEqualTo("data");
    }

    @Test
    void usesTheConfiguredServersAndStartsNoneOfItsOwn() {
        sample.b().post("/accounts/6/SOL/credits", "{'amount': 12}").expect(200);

        JdbcClient jdbc = JdbcClient.create(
                new DriverManagerDataSource(postgres.url(), DatabaseServer.USER, postgres.password()));
        assertThat(jdbc.sql("select balance from account where coin = 'SOL'")
                        .query(Integer.class)
                        .single())
                .isEqualTo(12);
        assertThat(sample.children()).as("instance B alone").hasSize(1);
    }
}
