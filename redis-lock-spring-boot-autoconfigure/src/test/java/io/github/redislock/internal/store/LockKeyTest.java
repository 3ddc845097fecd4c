package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LockKeyTest {

    @Test
    void companionsShareTheSlotWhateverBracesTheKeyHas() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            LockKey key = new LockKey(text(random), text(random) + i);
            byte[][] keys = key.keys(5);

            assertThat(Arrays.stream(keys).map(SlotHash::getSlot))
                    .as(key.prefix() + key.name())
                    .containsOnly(SlotHash.getSlot(keys[0]));
        }
    }

    /** The companions depend only on the key's CRC, and these names have most of its 65,536 values. */
    @Test
    void everyCompanionHasAFormWithoutANewline() {
        for (int i = 0; i < 400_000; i++) {
            byte[][] keys = new LockKey("", Integer.toString(i, 36)).keysWithoutNewlines(5);
            int slot = SlotHash.getSlot(keys[0]);
            if (!Arrays.stream(keys)
                    .allMatch(key -> SlotHash.getSlot(key) == slot && new String(key, ISO_8859_1).indexOf('\n') < 0)) {
                fail("The companions of " + i + " are apart");
            }
        }
    }

    /** Instances of different releases meet in these keys. */
    @Test
    void companionsKeepTheirStoredNames() {
        assertThat(Arrays.stream(new LockKey("lock:", "a").keys(5)).map(HexFormat.of()::formatHex))
                .containsExactly(
                        "6c6f636b3a61",
                        "6c6f636b3a61ff715c18",
                        "6c6f636b3a61ff704c39",
                        "6c6f636b3a61ff68df00",
                        "6c6f636b3a61ff663ece");
    }

    @Test
    void keysAreEqualHoweverTheySplit() {
        assertThat(new LockKey("a:", "b:c")).isEqualTo(new LockKey("a:b:", "c")).isNotEqualTo(new LockKey("a:", "c"));
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(5), 0, 6).forEach(i -> text.append("{}a: 锁".charAt(i)));
        return text.toString();
    }
}
