package io.github.redislock.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.Text;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lock's key in Redis. Two are equal if they are the same key in Redis, even with different prefixes. */
public final class LockKey implements Comparable<LockKey> {
    private static final int POLYNOMIAL = 0x1021;
    private static final int[] CRC_TABLE = new int[256];
    private static final byte[] COMPANIONS = {'q', 'p', 'h', 'f'};

    static {
        for (int i = 0; i < CRC_TABLE.length; i++) {
            int crc = i << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = ((crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL)) & 0xFFFF;
            }
            CRC_TABLE[i] = crc;
        }
    }

    private final String name;
    private final byte[] bytes;
    private final int hash;

    public LockKey(String prefix, String name) {
        this.name = name;
        this.bytes = (prefix + name).getBytes(UTF_8);
        this.hash = Arrays.hashCode(bytes);
    }

    public String name() {
        return name;
    }

    public String prefix() {
        String text = new String(bytes, UTF_8);
        return text.substring(0, text.length() - name.length());
    }

    /** Whether all have the same hash tag, and so the same Cluster slot. */
    static boolean shareHashTag(List<LockKey> keys) {
        String tag = keys.get(0).hashTag();
        return !tag.isEmpty() && keys.stream().allMatch(key -> key.hashTag().equals(tag));
    }

    private String hashTag() {
        String text = new String(bytes, UTF_8);
        int open = text.indexOf('{');
        int close = text.indexOf('}', open);
        return open < 0 || close < 0 ? "" : text.substring(open + 1, close);
    }

    byte[] bytes() {
        return bytes;
    }

    /**
     * The first {@code count} of: the lock, its queue, its places, its shared holders and its fencing key.
     *
     * <p>A companion is the lock's key, the byte 0xFF, a letter, and two bytes. UTF-8 has no 0xFF, so it is no lock's
     * key. If the key has a hash tag, the companion has the same. If not, no tag could be added that works for every
     * prefix and name, so the two bytes are chosen to give the companion the CRC16, and thereby the Cluster slot, of
     * the key.
     */
    byte[][] keys(int count) {
        return keys(count, false);
    }

    /** As {@link #keys(int)}, but a companion whose two bytes would have a newline gets another pair. */
    byte[][] keysWithoutNewlines(int count) {
        return keys(count, true);
    }

    private byte[][] keys(int count, boolean avoidNewline) {
        byte[][] keys = new byte[count][];
        keys[0] = bytes;
        int crc = 0;
        for (byte b : bytes) {
            crc = update(crc, b);
        }
        int goal = rewind(crc);
        for (int i = 1; i < count; i++) {
            keys[i] = companion(COMPANIONS[i - 1], crc, goal, avoidNewline);
        }
        return keys;
    }

    private byte[] companion(byte letter, int crc, int goal, boolean avoidNewline) {
        byte[] key = Arrays.copyOf(bytes, bytes.length + 4);
        key[bytes.length] = (byte) 0xFF;
        key[bytes.length + 1] = letter;
        int stem = update(update(crc, (byte) 0xFF), letter);
        // A slot is the low 14 bits, so there are four answers. One with a '}' could close a brace in the name.
        for (int high = 0; ; high += 0x4000) {
            int suffix = stem ^ (high == 0 ? goal : rewind(crc ^ high));
            key[bytes.length + 2] = (byte) (suffix >> 8);
            key[bytes.length + 3] = (byte) suffix;
            if (!hasByte(suffix, '}') && !(avoidNewline && hasByte(suffix, '\n'))) {
                return key;
            }
        }
    }

    private static boolean hasByte(int suffix, char unwanted) {
        return suffix >> 8 == unwanted || (suffix & 0xFF) == unwanted;
    }

    private static int update(int crc, byte b) {
        return ((crc << 8) ^ CRC_TABLE[((crc >> 8) ^ b) & 0xFF]) & 0xFFFF;
    }

    /** The register from which two zero bytes lead to this CRC. */
    private static int rewind(int crc) {
        int register = crc;
        for (int bit = 0; bit < 16; bit++) {
            register = (register ^ (-(register & 1) & (0x10000 | POLYNOMIAL))) >> 1;
        }
        return register;
    }

    /** The order in which every instance takes several names. */
    @Override
    public int compareTo(LockKey other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LockKey that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** The name, fit for a message. */
    @Override
    public String toString() {
        return Text.quote(name);
    }
}
