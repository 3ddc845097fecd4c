package io.github.redislock.internal.scope;

import java.util.List;

/**
 * The methods from which a {@code Lock} view was locked. This is the only way to distinguish work that is still under
 * that lock from a later task on a thread that never unlocked it.
 */
public final class CallSite {
    /** More than one, as the lock may be taken in a helper method that returns at once. */
    private static final int DEPTH = 3;

    private final List<StackWalker.StackFrame> frames;

    private CallSite(List<StackWalker.StackFrame> frames) {
        this.frames = frames;
    }

    /**
     * Records who called the view. It stops at the JDK's own frames, because all tasks of a thread pool share those.
     */
    public static CallSite of(Class<?> view) {
        return new CallSite(StackWalker.getInstance()
                .walk(stack -> stack.skip(1)
                        .dropWhile(frame -> frame.getClassName().equals(view.getName()))
                        .takeWhile(frame -> !frame.getClassName().startsWith("java.")
                                && !frame.getClassName().startsWith("jdk."))
                        .limit(DEPTH)
                        .toList()));
    }

    boolean isOnStack() {
        return frames.isEmpty() || StackWalker.getInstance().walk(stack -> stack.anyMatch(this::contains));
    }

    private boolean contains(StackWalker.StackFrame other) {
        return frames.stream()
                .anyMatch(frame -> frame.getClassName().equals(other.getClassName())
                        && frame.getMethodName().equals(other.getMethodName()));
    }
}
