package io.github.redislock.guarantees;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Some proxies refuse a script unless each call names its command as a literal, and its key as {@code KEYS[n]}. */
class ScriptTextTest {

    /** These merge calls only on a plain server, and are given up where they are refused. */
    private static final String OPTIONAL = "-many.lua";

    @Test
    void everyCallHasALiteralCommandAndADirectKey() throws IOException {
        List<String> calls = new ArrayList<>();
        for (Resource script :
                new PathMatchingResourcePatternResolver().getResources("classpath*:io/github/redislock/**/*.lua")) {
            if (!script.getFilename().endsWith(OPTIONAL)) {
                Pattern.compile("redis\\.p?call\\(([^,)]*(, [^,)]*)?)")
                        .matcher(script.getContentAsString(UTF_8))
                        .results()
                        .forEach(call -> calls.add(call.group(1)));
            }
        }
        assertThat(calls)
                .isNotEmpty()
                .allMatch(call -> call.matches("'[A-Z]+', KEYS\\[\\d]|'TIME'|'SCAN', .*|'PUBLISH', .*"));
    }
}
