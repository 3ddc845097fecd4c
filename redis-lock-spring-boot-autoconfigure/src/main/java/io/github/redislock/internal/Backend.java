package io.github.redislock.internal;

import java.util.ServiceLoader;
import java.util.function.UnaryOperator;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * The implementation behind a template. The engine depends on the public API, so the API finds the engine as a service
 * and names none of its types. For the same reason, this interface takes the API's types as parameters.
 *
 * @param <O> the operations
 */
public interface Backend<O> extends Lifecycle, AutoCloseable {

    O operations();

    void mapNamesWith(UnaryOperator<String> mapper);

    @Override
    void close();

    /**
     * Creates backends. A connection factory that is a provider itself, as the test double's is, replaces the service.
     *
     * @param <S> the settings
     * @param <O> the operations
     */
    interface Provider<S, O> {
        Backend<O> create(RedisConnectionFactory factory, S settings);
    }

    @SuppressWarnings("unchecked")
    static <S, O> Backend<O> create(RedisConnectionFactory factory, S settings) {
        Provider<S, O> provider = factory instanceof Provider<?, ?> own
                ? (Provider<S, O>) own
                : ServiceLoader.load(Provider.class, Backend.class.getClassLoader())
                        .findFirst()
                        .orElseThrow();
        return provider.create(factory, settings);
    }
}
