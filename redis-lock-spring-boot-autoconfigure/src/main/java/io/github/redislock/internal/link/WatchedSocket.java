package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.CommandSocket;
import io.github.redislock.internal.link.driver.RedisSocket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * A socket and its outstanding replies. Replies come in order, so no command needs its own timer. It is enough to know
 * how long the server has been silent while a reply was outstanding. The monitor of the socket's pool guards all state.
 */
final class WatchedSocket {

    private static final long HEARTBEAT = TimeUnit.SECONDS.toNanos(1);

    final RedisSocket socket;
    State state = State.GREETING;
    /** A thread is about to send on it. */
    boolean reserved;
    /** The thread that is in a template call on it, if it has the socket to itself. */
    @Nullable
    Thread borrower;

    private final long timeout;
    private final Deque<Command> owed = new ArrayDeque<>();
    private final Supplier<RedisTemplateCalls> template;
    private final Supplier<RedisTemplateCalls> uninterruptibleTemplate;
    private boolean heard = true;
    private boolean broken;
    // These count the periods of the watch, so that a pause of this process is not blamed on the server.
    private long silence;
    private long usualSilence;
    private long sinceReply;
    private long sinceWork;

    WatchedSocket(RedisSocket socket, long timeout) {
        this.socket = socket;
        this.timeout = timeout;
        this.template = SingletonSupplier.of(() -> new RedisTemplateCalls(((CommandSocket) socket)::connection));
        this.uninterruptibleTemplate =
                SingletonSupplier.of(() -> new RedisTemplateCalls(((CommandSocket) socket)::uninterruptibleConnection));
    }

    /** Needs no guard. */
    RedisTemplateCalls templateFor(Call call) {
        return (call.needsTemplate() ? uninterruptibleTemplate : template).get();
    }

    void expect(List<Command> commands, boolean isWork) {
        // The period that has already begun does not count as silence.
        heard |= owed.isEmpty() && silence == 0;
        owed.addAll(commands);
        sinceWork = isWork ? 0 : sinceWork;
    }

    /** Takes note of the replies that have come. */
    void settle() {
        while (!owed.isEmpty() && owed.element().state() != Command.State.OWED) {
            if (owed.remove().state() == Command.State.ANSWERED) {
                usualSilence = Math.max(silence, usualSilence - usualSilence / 8);
                silence = 0;
                sinceReply = 0;
                heard = true;
            }
        }
    }

    /** Called once each period. */
    void watch(long period) {
        settle();
        silence += heard || owed.isEmpty() ? 0 : period;
        heard = false;
        sinceReply += period;
        sinceWork += period;
    }

    int owedCount() {
        return owed.size();
    }

    List<Command> owed() {
        return List.copyOf(owed);
    }

    boolean isIdle() {
        return owed.isEmpty() && !reserved;
    }

    boolean isOpen() {
        return !broken && socket.isOpen();
    }

    void markBroken() {
        broken = true;
    }

    boolean isUsable() {
        return state == State.READY && !isSilent() && isOpen();
    }

    /** Whether to look for a successor: after half the timeout, or later on a link that is always slow. */
    boolean isSilent() {
        return overdue() >= Math.min(timeout, Math.max(timeout / 2, usualSilence + usualSilence / 2));
    }

    boolean hasTimedOut() {
        return overdue() >= timeout;
    }

    /** A blocking read ignores interrupts, so only closing the socket frees the thread. A healthy server is faster. */
    boolean keepsInterruptedThread() {
        return borrower != null && silence > 0 && borrower.isInterrupted();
    }

    /** Whether to send a ping. That keeps a firewall from dropping the connection, and reveals a half-open socket. */
    boolean needsHeartbeat() {
        return state == State.READY && isIdle() && (sinceReply >= HEARTBEAT || silence > 0);
    }

    long sinceWork() {
        return sinceWork;
    }

    private long overdue() {
        return silence - (owed.isEmpty() ? 0 : owed.element().blocksFor());
    }

    enum State {
        /** Connected, but the server has not been checked yet. */
        GREETING,
        READY,
        /** Takes nothing more, and closes when it has had its replies. */
        RETIRED,
        CLOSED
    }
}
