package io.github.redislock.internal.aop;

import io.github.redislock.RedisLock;
import io.github.redislock.RedisLockOperations;
import io.github.redislock.RedisLocked;
import io.github.redislock.internal.Checks;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.aop.Expressions.Parsed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;

/** Which lock a call takes, if any. */
final class LockChoice {
    /** A variable, a template, a type reference, or a concatenation of quoted text. */
    private static final Pattern EXPRESSION = Pattern.compile("#[\\p{L}_{]|\\bT\\([\\w.]+\\)|'\\s*\\+");

    private final String name;
    private final List<Parsed> key;
    private final List<Parsed> each;
    private final @Nullable Parsed condition;
    private final boolean read;
    private final int permits;

    LockChoice(RedisLocked locked, Expressions expressions, PropertyResolver properties) {
        if (EXPRESSION.matcher(locked.name()).find()) {
            throw new IllegalArgumentException("name " + Text.quote(locked.name())
                    + " looks like an expression, but a name is plain text. Move the expression to key");
        }
        name = properties.resolveRequiredPlaceholders(locked.name());
        key = Arrays.stream(locked.key())
                .map(text -> expressions.parsePart("key", text))
                .toList();
        each = Arrays.stream(locked.each())
                .map(text -> expressions.parsePart("each", text))
                .toList();
        condition = locked.condition().isEmpty() ? null : expressions.parseCondition(locked.condition());
        read = locked.read();
        permits = locked.permits();

        if (!locked.name().isEmpty() || (key.isEmpty() && each.isEmpty())) {
            Checks.keyPart("name", Checks.text("name", name));
        }
        boolean semaphore = permits != RedisLocked.UNSET;
        if (semaphore) {
            Checks.atLeastOne("permits", permits);
        }
        refuse(!key.isEmpty() && !each.isEmpty(), "key and each");
        refuse(read && semaphore, "read and permits");
        refuse(!each.isEmpty() && (read || semaphore), "each and read or permits");
        refuse(locked.oncePerTick() && (read || semaphore || !each.isEmpty()), "oncePerTick and read, permits or each");
        refuse(locked.oncePerTick() && !locked.holdAtLeast().isEmpty(), "oncePerTick and holdAtLeast");
        refuse(locked.fenced() && (read || semaphore), "fenced and read or permits");
    }

    boolean applies(@Nullable Object[] arguments) {
        if (condition == null) {
            return true;
        }
        if (condition.valueFor(arguments) instanceof Boolean applies) {
            return applies;
        }
        throw new IllegalArgumentException(condition.label() + " gave neither true nor false");
    }

    RedisLock choose(RedisLockOperations locks, @Nullable Object[] arguments) {
        if (!each.isEmpty()) {
            List<String> names = new ArrayList<>();
            for (Parsed expression : each) {
                for (Object element : KeyParts.elements(expression.valueFor(arguments))) {
                    names.add(append(name, KeyParts.text(expression.label(), element)));
                }
            }
            if (names.isEmpty()) {
                throw new IllegalArgumentException("each gave no elements. Use a condition to allow that");
            }
            return locks.lockAll(names);
        }
        String whole = wholeName(arguments);
        if (read) {
            return locks.readLock(whole);
        }
        return permits == RedisLocked.UNSET ? locks.lock(whole) : locks.semaphore(whole, permits);
    }

    String wholeName(@Nullable Object[] arguments) {
        String whole = name;
        for (Parsed expression : key) {
            whole = append(whole, KeyParts.text(expression.label(), expression.valueFor(arguments)));
        }
        return whole;
    }

    private static String append(String start, String part) {
        return start.isEmpty() ? part : start + ':' + part;
    }

    private static void refuse(boolean combined, String attributes) {
        if (combined) {
            throw new IllegalArgumentException(attributes + " cannot be used together");
        }
    }
}
