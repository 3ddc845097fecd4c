package io.github.redislock.internal.link.blocking;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import io.github.redislock.internal.link.Errors;
import io.github.redislock.internal.link.Replicas;
import io.github.redislock.internal.link.ServerInfo;
import io.github.redislock.internal.link.Warnings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One primary: a lane for commands, and one for the heartbeat and for scripts that wait for replicas. */
final class Shard {
    private final Context context;
    private final Route route;
    private final Object primary;
    private final Side plain;
    private final Side waiting;
    private final AtomicBoolean healthy = new AtomicBoolean();
    private final Replicas replicas;
    private volatile boolean retired;

    Shard(Context context, Route route, Object primary) {
        this.context = context;
        this.route = route;
        this.primary = primary;
        this.replicas = new Replicas(context.firstContact(), route::confirmedSince);
        this.plain = new Side(false);
        this.waiting = new Side(true);
    }

    void add(Request request) {
        (request.acknowledged && needsAcknowledgement() ? waiting : plain).lane.add(request);
    }

    boolean needsAcknowledgement() {
        return context.acknowledgement().required(replicas.assumed()) > 0;
    }

    /** Sends a request for {@code INFO}, away from the commands. */
    void beat(Request heartbeat) {
        waiting.lane.add(heartbeat);
    }

    boolean isIdle() {
        return plain.lane.isIdle() && waiting.lane.isIdle();
    }

    /** Blocks. A request that comes late is still served, on a line that is then closed. */
    void retire() {
        retired = true;
        dropLines();
    }

    private void dropLines() {
        plain.keep(null);
        waiting.keep(null);
    }

    private void learn(@Nullable Object reply) {
        if (!(reply instanceof Throwable error)) {
            ServerInfo seen = new ServerInfo(reply instanceof byte[] text ? new String(text, UTF_8) : "" + reply);
            context.warnings().checkEviction(seen);
            replicas.learn(seen);
        } else if (Errors.isRefusal(error) && !Errors.mentions(error, "NOAUTH")) {
            context.warnings().infoRefused();
            replicas.learn(ServerInfo.UNKNOWN);
        } else if (error instanceof UnsupportedOperationException) {
            replicas.learn(ServerInfo.UNKNOWN);
        }
    }

    /** What a link's shards share. */
    record Context(
            Workers workers,
            Duration timeout,
            Acknowledgement acknowledgement,
            Warnings warnings,
            Supplier<Long> firstContact,
            Owner owner) {}

    interface Owner {
        /** Sends a request that has not run to where it belongs. */
        void redirect(Request request, Redirect redirect);

        /** Hears that a primary is out of reach, which is news if it worked until now. */
        void failed(boolean news);
    }

    private final class Side {
        final Lane lane = new Lane(context.workers(), context.timeout(), this::carry);
        private final boolean mayWait;
        private final AtomicReference<@Nullable Line> idle = new AtomicReference<>();

        Side(boolean mayWait) {
            this.mayWait = mayWait;
        }

        private void carry(IntFunction<List<Request>> take) throws Exception {
            Line line = idle.getAndSet(null);
            try {
                if (line == null || !line.isOpen()) {
                    close(line);
                    line = route.open(primary, mayWait);
                }
                if (mayWait && replicas.isUnknown()) {
                    learn(line.send(most -> List.of(Command.INFO)).get(0));
                }
                Exchange exchange = new Exchange(this);
                exchange.answer(line.send(most -> exchange.commands(take.apply(most))));
                healthy.set(true);
                keep(line);
            } catch (Exception e) {
                // The other socket has most likely gone the same way, and another server may answer next.
                replicas.forget();
                Thread.interrupted();
                close(line);
                dropLines();
                context.owner().failed(healthy.getAndSet(false));
                throw e;
            }
        }

        void keep(@Nullable Line line) {
            close(idle.getAndSet(line));
            if (retired) {
                close(idle.getAndSet(null));
            }
        }

        private static void close(@Nullable Line line) {
            if (line != null) {
                line.close();
            }
        }
    }

    /** One batch: its commands, and what the replies mean for its requests. */
    private final class Exchange {
        private final Side side;
        private List<Request> requests = List.of();
        private int required;

        Exchange(Side side) {
            this.side = side;
        }

        List<Command> commands(List<Request> taken) {
            requests = taken.stream().filter(Request::beginSending).toList();
            List<Command> commands = new ArrayList<>();
            Set<String> loaded = new HashSet<>();
            for (Request request : requests) {
                if (request.asking) {
                    commands.add(Command.ASKING);
                }
                Call call = request.call;
                boolean load = call != null
                        && request.unknownScript
                        && loaded.add(call.script().sha1());
                commands.add(call != null && load ? Command.eval(call) : request.command);
            }
            if (side.mayWait && requests.stream().anyMatch(r -> r.acknowledged) && needsAcknowledgement()) {
                if (route.canAcknowledge()) {
                    required = context.acknowledgement().required(replicas.assumed());
                } else {
                    context.acknowledgement().impossible();
                }
            }
            if (required > 0) {
                // Half, so that the verdict arrives before the request times out. Zero would mean for ever.
                commands.add(Command.of(
                        "WAIT", required, Math.max(1, context.timeout().toMillis() / 2)));
            }
            return commands;
        }

        void answer(List<@Nullable Object> replies) throws Exception {
            Throwable unacknowledged =
                    required == 0 ? null : context.acknowledgement().failure(required, replies.get(replies.size() - 1));
            List<Request> again = new ArrayList<>();
            Exception demoted = null;
            Iterator<@Nullable Object> next = replies.iterator();
            for (Request request : requests) {
                if (request.asking) {
                    next.next();
                }
                Object reply = next.next();
                if (request.command.equals(Command.INFO)) {
                    learn(reply);
                }
                if (reply instanceof Redirect redirect) {
                    context.owner().redirect(request, redirect);
                } else if (!(reply instanceof Exception error)) {
                    if (request.acknowledged && unacknowledged != null) {
                        request.fail(unacknowledged);
                    } else {
                        request.reply.complete(reply);
                    }
                } else if (Errors.mentions(error, "NOSCRIPT")) {
                    request.unknownScript = true;
                    again.add(request);
                } else {
                    request.fail(error);
                    demoted = Errors.mentions(error, "READONLY") ? error : demoted;
                }
            }
            side.lane.putBack(again);
            if (demoted != null) {
                throw demoted;
            }
        }
    }
}
