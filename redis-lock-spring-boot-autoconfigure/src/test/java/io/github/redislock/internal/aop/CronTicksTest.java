package io.github.redislock.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.support.CronExpression;

/** Follows Spring's own sequence of ticks across changes of the clocks, by an hour, by half an hour and at midnight. */
class CronTicksTest {

    @ParameterizedTest
    @CsvSource({
        "Europe/Berlin, 2027-03-27",
        "Europe/Berlin, 2027-10-30",
        "Australia/Lord_Howe, 2027-04-03",
        "Australia/Lord_Howe, 2027-10-02",
        "America/Santiago, 2027-04-03",
        "America/Santiago, 2027-09-04"
    })
    void aCallBelongsToTheTickThatSpringFiredLast(ZoneId zone, LocalDate dayBefore) {
        for (String text :
                List.of("0 30 2 * * *", "0 */20 * * * *", "0 0 0 * * *", "0 0 9 * * MON-FRI", "0 0 0 L * *")) {
            CronExpression cron = CronExpression.parse(text);
            ZonedDateTime tick = cron.next(dayBefore.atStartOfDay(zone));
            for (int i = 0; i < 150; i++) {
                ZonedDateTime next = cron.next(tick);
                Instant planned = tick.toInstant();
                Instant late = planned.plus(Duration.between(tick, next).dividedBy(2));
                for (Instant now : List.of(planned.minusMillis(50), planned, late)) {
                    assertThat(tickAt(now, cron, zone))
                            .as("%s at %s", text, now)
                            .isEqualTo(planned);
                }
                tick = next;
            }
        }
    }

    private static Instant tickAt(Instant now, CronExpression cron, ZoneId zone) {
        CronTicks ticks = new CronTicks(List.of(new CronTicks.Cron(cron, null)), () -> Clock.fixed(now, zone));
        return Instant.ofEpochSecond(ticks.current().orElseThrow().number());
    }
}
