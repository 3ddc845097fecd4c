package io.github.redislock.contract;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;

/** Servers, factories and templates that end together, the last first. */
public final class Resources implements AutoCloseable {

    private final Deque<Executable> endings = new ConcurrentLinkedDeque<>();

    /** Takes an {@link AutoCloseable} or a {@link DisposableBean}, and initialises it as Spring would. */
    public <T> T add(T resource) {
        if (resource instanceof InitializingBean bean) {
            Assertions.assertDoesNotThrow(bean::afterPropertiesSet);
        }
        endings.push(resource instanceof DisposableBean bean ? bean::destroy : ((AutoCloseable) resource)::close);
        return resource;
    }

    @Override
    public void close() {
        Assertions.assertAll(endings);
    }
}
