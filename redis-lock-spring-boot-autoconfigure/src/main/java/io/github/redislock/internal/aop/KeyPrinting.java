package io.github.redislock.internal.aop;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodExecutor;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.ReflectiveMethodResolver;
import org.springframework.expression.spel.support.StandardTypeConverter;

/**
 * Applies {@link StableText} wherever a key's expression turns a value into text: with {@code +}, {@code toString},
 * {@code String.format} and the like. Checking only the finished name would not work, because a user's input may look
 * like the text of an object.
 */
final class KeyPrinting implements TypeConverter, MethodResolver {
    private static final Set<String> PRINTING_METHODS =
            Set.of("toString", "deepToString", "valueOf", "format", "formatted", "join");

    private final TypeConverter converter = new StandardTypeConverter();
    private final MethodResolver resolver = new ReflectiveMethodResolver();
    private final String label;

    KeyPrinting(String label) {
        this.label = label;
    }

    /** Accepts every conversion to text. Otherwise {@code +} would call {@code String.valueOf} without this check. */
    @Override
    public boolean canConvert(@Nullable TypeDescriptor source, TypeDescriptor target) {
        return target.getType() == String.class || converter.canConvert(source, target);
    }

    @Override
    public @Nullable Object convertValue(
            @Nullable Object value, @Nullable TypeDescriptor source, TypeDescriptor target) {
        Object converted = target.getType() == String.class && !converter.canConvert(source, target)
                ? String.valueOf(value)
                : converter.convertValue(value, source, target);
        if (converted instanceof String text) {
            StableText.require(label, value, text);
        }
        return converted;
    }

    @Override
    public @Nullable MethodExecutor resolve(
            EvaluationContext context, Object target, String name, List<TypeDescriptor> argumentTypes)
            throws AccessException {
        MethodExecutor method = resolver.resolve(context, target, name, argumentTypes);
        if (method == null || !(name.equals("hashCode") || PRINTING_METHODS.contains(name))) {
            return method;
        }
        return (evaluation, subject, arguments) -> {
            // The call converts the arguments in place.
            @Nullable Object[] given = arguments.clone();
            TypedValue result = method.execute(evaluation, subject, arguments);
            check(subject, given, result.getValue());
            return result;
        };
    }

    private void check(Object subject, @Nullable Object[] arguments, @Nullable Object result) {
        if (result instanceof String text && arguments.length == 0) {
            StableText.require(label, subject, text);
        } else if (result instanceof String text && isJdkPrinter(subject)) {
            StableText.require(label, arguments, text);
        } else if (Objects.equals(result, System.identityHashCode(subject))) {
            throw new IllegalArgumentException(label + " uses the hashCode of a "
                    + subject.getClass().getTypeName() + ", which is different in each JVM. Use its id");
        }
    }

    /** The application's own methods may print a value in any way that they like. */
    private static boolean isJdkPrinter(Object subject) {
        return subject instanceof String
                || (subject instanceof Class<?> type && type.getName().startsWith("java."));
    }
}
