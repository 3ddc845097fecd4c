package io.github.redislock.faultrun.history;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.beans.BeanUtils;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ReflectionUtils;

/** An event as a line: its type, then its components, with tabs between them. */
public final class EventFormat {
    private static final Map<String, Class<?>> TYPES = Arrays.stream(Event.class.getPermittedSubclasses())
            .collect(Collectors.toMap(Class::getSimpleName, Function.identity()));

    private static final Map<Class<?>, RecordComponent[]> COMPONENTS =
            TYPES.values().stream().collect(Collectors.toMap(Function.identity(), Class::getRecordComponents));

    private EventFormat() {}

    public static String write(Event event) {
        StringJoiner line = new StringJoiner("\t").add(event.getClass().getSimpleName());
        for (RecordComponent component : components(event.getClass())) {
            Object value = ReflectionUtils.invokeMethod(component.getAccessor(), event);
            line.add(String.valueOf(value).replace('\t', ' ').replace('\n', ' '));
        }
        return line.toString();
    }

    /** Empty for any other output of a worker, such as its log. */
    public static Optional<Event> read(String line) {
        String[] fields = line.split("\t", -1);
        Class<?> type = TYPES.get(fields[0]);
        if (type == null) {
            return Optional.empty();
        }
        RecordComponent[] components = components(type);
        Object[] values = new Object[components.length];
        Arrays.setAll(
                values,
                i -> DefaultConversionService.getSharedInstance().convert(fields[i + 1], components[i].getType()));
        return Optional.of((Event) BeanUtils.instantiateClass(type.getDeclaredConstructors()[0], values));
    }

    private static RecordComponent[] components(Class<?> type) {
        return Objects.requireNonNull(COMPONENTS.get(type));
    }
}
