package io.github.redislock.internal.aop;

import java.lang.reflect.Field;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Recognises a test that stubs a spied bean with Mockito's matchers. Such a call goes through the proxy with
 * placeholder arguments, such as null and 0, which name no lock.
 */
final class Stubbing {
    private static final String PROGRESS = "org.mockito.internal.progress.ThreadSafeMockingProgress";
    private static final boolean MOCKITO_PRESENT = ClassUtils.isPresent(PROGRESS, Stubbing.class.getClassLoader());

    private Stubbing() {}

    static boolean isUnderWay(@Nullable Object target) {
        try {
            return MOCKITO_PRESENT && target != null && hasPendingMatchers() && isMock(target);
        } catch (ReflectiveOperationException otherMockito) {
            return false;
        }
    }

    /** Mockito has no API that tells this without consuming the matchers. */
    private static boolean hasPendingMatchers() throws ReflectiveOperationException {
        Object progress = Class.forName(PROGRESS).getMethod("mockingProgress").invoke(null);
        Object storage =
                progress.getClass().getMethod("getArgumentMatcherStorage").invoke(progress);
        Field matchers = storage.getClass().getDeclaredField("matcherStack");
        return matchers.trySetAccessible() && matchers.get(storage) instanceof Collection<?> all && !all.isEmpty();
    }

    private static boolean isMock(Object target) throws ReflectiveOperationException {
        Object details = Class.forName("org.mockito.Mockito")
                .getMethod("mockingDetails", Object.class)
                .invoke(null, target);
        return (Boolean) details.getClass().getMethod("isMock").invoke(details);
    }
}
