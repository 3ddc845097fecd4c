package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.link.driver.Command;
import io.github.redislock.internal.link.driver.RedisSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;

/**
 * The sockets of one pool, and the rules for giving one up. The pool's monitor guards all state.
 *
 * <p>A silent socket gets no new commands, but stays until a successor is ready: the server may only be slow, and may
 * have no room for another connection. If it is still silent then, it is half-open, and is closed.
 */
final class Sockets {

    private static final long SPARE_LIFE = TimeUnit.SECONDS.toNanos(10);

    private final Address address;
    private final List<WatchedSocket> all = new ArrayList<>();

    Sockets(Address address) {
        this.address = address;
    }

    void add(WatchedSocket socket) {
        all.add(socket);
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    int usable() {
        int count = 0;
        for (WatchedSocket socket : all) {
            count += socket.isUsable() ? 1 : 0;
        }
        return count;
    }

    boolean hasSilent() {
        return all.stream().anyMatch(socket -> socket.state == WatchedSocket.State.READY && socket.isSilent());
    }

    /** The oldest that will do, so that spare ones fall out of use. */
    @Nullable
    WatchedSocket find(boolean mustBeIdle) {
        for (WatchedSocket socket : all) {
            if ((!mustBeIdle || socket.isIdle()) && socket.isUsable()) {
                return socket;
            }
        }
        return null;
    }

    List<WatchedSocket> needingHeartbeat() {
        return all.stream().filter(WatchedSocket::needsHeartbeat).toList();
    }

    void retireReady() {
        all.stream()
                .filter(socket -> socket.state == WatchedSocket.State.READY)
                .forEach(socket -> socket.state = WatchedSocket.State.RETIRED);
    }

    /**
     * Looks at each socket once a period.
     *
     * @param least how many to keep though they have no work
     */
    List<Verdict> watch(long period, int least, int most) {
        all.forEach(socket -> socket.watch(period));
        List<Verdict> verdicts = new ArrayList<>();
        int usable = usable();
        for (int i = all.size() - 1; i >= 0; i--) {
            WatchedSocket socket = all.get(i);
            if (socket.isUsable() && (usable > most || (usable > least && socket.sinceWork() >= SPARE_LIFE))) {
                socket.state = WatchedSocket.State.RETIRED;
                usable--;
            }
            boolean ready = socket.state == WatchedSocket.State.READY;
            if (!socket.isOpen()
                    || socket.keepsInterruptedThread()
                    || (socket.state == WatchedSocket.State.RETIRED && socket.isIdle())) {
                verdicts.add(remove(socket, closed()));
            } else if (ready && socket.isSilent() && (usable > 0 || (least == 0 && socket.sinceWork() >= SPARE_LIFE))) {
                verdicts.add(remove(socket, unanswered()));
            } else if (socket.hasTimedOut()) {
                boolean worthKeeping = ready && socket.borrower == null;
                verdicts.add(
                        worthKeeping ? new Verdict(null, socket.owed(), unanswered()) : remove(socket, unanswered()));
            }
        }
        return verdicts;
    }

    List<Verdict> removeAll() {
        return List.copyOf(all).stream().map(socket -> remove(socket, closed())).toList();
    }

    private Verdict remove(WatchedSocket socket, RuntimeException failure) {
        all.remove(socket);
        socket.state = WatchedSocket.State.CLOSED;
        return new Verdict(socket.socket, socket.owed(), failure);
    }

    private RuntimeException closed() {
        return new RedisConnectionFailureException("The connection to " + address + " has closed");
    }

    private RuntimeException unanswered() {
        return new QueryTimeoutException("No answer from " + address + " in time");
    }

    /** What to do about a socket once the pool's monitor has been left. */
    record Verdict(@Nullable RedisSocket toClose, List<Command> toFail, RuntimeException failure) {

        private static final Log log = LogFactory.getLog(Sockets.class);

        void carryOut(Executor closer) {
            RedisSocket socket = toClose;
            if (socket != null) {
                closer.execute(() -> closeQuietly(socket));
            }
            toFail.forEach(command -> command.reply().completeExceptionally(failure));
        }

        static void closeQuietly(RedisSocket socket) {
            try {
                socket.close();
            } catch (RuntimeException e) {
                log.debug("Could not close a connection to Redis", e);
            }
        }
    }
}
