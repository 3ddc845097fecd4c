package io.github.redislock.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {

    @ParameterizedTest
    @CsvSource({
        "30s, 30000",
        "30S, 30000",
        "' 30s ', 30000",
        "3M, 180000",
        "250ms, 250",
        "2h, 7200000",
        "1d, 86400000",
        "1m30s, 90000",
        "PT30S, 30000",
        "pt0.5s, 500",
        "0, 0",
        "-1s, -1000"
    })
    void readsADuration(String text, long millis) {
        assertThat(Durations.parse("ttl", text)).isEqualTo(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"forever", "FOREVER"})
    void readsForever(String text) {
        assertThat(Durations.parse("wait", text)).isEqualTo(ChronoUnit.FOREVER.getDuration());
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "30000", "-1", "030"})
    void refusesANumberWithNoUnit(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("ttl", text))
                .withMessageStartingWith("ttl is '" + text + "', which has no unit")
                .withMessageContaining(text + "ms");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "-",
                "()",
                "s",
                "soon",
                "1.5s",
                "1,5s",
                "30 seconds",
                "5min",
                "1w",
                "P1M",
                "00:00:30",
                "99999999999999999999s",
                "9223372036854775807d",
                "9223372036854775807d1s"
            })
    void refusesWhatIsNoDuration(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("ttl", text))
                .withMessageStartingWith("ttl is '" + text + "', which is not a duration")
                .withMessageContaining("30s");
    }
}
