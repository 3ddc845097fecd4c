package io.github.redislock.internal.link;

import static java.util.Objects.requireNonNull;

import io.github.redislock.internal.link.driver.ErrorReply;
import io.github.redislock.internal.time.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Merges the calls of one batch into one script, where they allow it. Starting a script costs Redis more than the
 * commands in it. A call that arrives alone is not held back.
 */
final class ReleaseBatcher {

    private static final int MOST_CALLS = 128;

    private final Primary primary;
    /** How many calls that could be merged are waiting for their reply on a caller's behalf. */
    private final AtomicInteger underWay = new AtomicInteger();

    private volatile boolean allowed;

    ReleaseBatcher(Primary primary) {
        this.primary = primary;
    }

    /** Merging needs a server that takes unrelated keys in one script. */
    void allow(boolean allow) {
        allowed = allow;
    }

    /** Whether no other call is under way that this new one could be merged with. */
    boolean goesAlone(Request request) {
        if (!mayMerge(request)) {
            return true;
        }
        Futures.when(request.reply, (reply, failure) -> underWay.decrementAndGet());
        return underWay.getAndIncrement() == 0;
    }

    /** Returns what to send in place of these requests. */
    List<Request> merge(List<Request> requests) {
        if (requests.size() < 2) {
            return requests;
        }
        List<Request> result = new ArrayList<>();
        List<Request> group = new ArrayList<>();
        for (Request request : requests) {
            boolean fits = mayMerge(request)
                    && (group.isEmpty()
                            || Objects.equals(
                                    request.call.bulk(), group.get(0).call.bulk()));
            (fits ? group : result).add(request);
        }
        for (int from = 0; from < group.size(); from += MOST_CALLS) {
            List<Request> part = group.subList(from, Math.min(from + MOST_CALLS, group.size()));
            result.add(part.size() == 1 ? part.get(0) : merged(part));
        }
        return result;
    }

    private boolean mayMerge(Request request) {
        return allowed && request.call.bulk() != null && request.isFirstTry();
    }

    private Request merged(List<Request> parts) {
        byte[][] keys = new byte[2 * parts.size()][];
        byte[][] args = new byte[parts.size()][];
        for (int i = 0; i < args.length; i++) {
            System.arraycopy(parts.get(i).call.keys(), 0, keys, 2 * i, 2);
            args[i] = parts.get(i).call.args()[0];
        }
        Request merged = new Request(new Call(requireNonNull(parts.get(0).call.bulk()), keys, args).urgent());
        Futures.when(merged.reply, (answers, failure) -> {
            if (failure instanceof ErrorReply) {
                // Stop merging, whatever the error message is. The next full INFO allows another try.
                allowed = false;
            }
            for (int i = 0; i < args.length; i++) {
                Request part = parts.get(i);
                boolean leftUndone = answers == null ? failure instanceof ErrorReply : (Long) answers.get(i) < 0;
                if (leftUndone && part.mayResend()) {
                    primary.add(part);
                } else {
                    Futures.complete(part.reply, answers == null ? null : answers.subList(i, i + 1), failure);
                }
            }
        });
        return merged;
    }
}
