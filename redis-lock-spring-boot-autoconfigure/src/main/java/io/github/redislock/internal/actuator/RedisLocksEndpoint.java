package io.github.redislock.internal.actuator;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;

import io.github.redislock.LockHolder;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.monitor.Monitor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * Shows who holds a lock, and revokes it. Replies are maps of plain values, which every JSON library that Boot may use
 * writes alike.
 */
@WebEndpoint(id = "redislocks")
public final class RedisLocksEndpoint {
    private static final Log log = LogFactory.getLog(RedisLocksEndpoint.class);
    private static final int MOST_LISTED = 200;
    private static final int STATUS_FORBIDDEN = 403;
    private static final int STATUS_CONFLICT = 409;

    private final RedisLockTemplate locks;
    private final boolean allowRevoke;

    RedisLocksEndpoint(RedisLockTemplate locks, boolean allowRevoke) {
        this.locks = locks;
        this.allowRevoke = allowRevoke;
    }

    /** This instance's leases and waiters; or the holder of a name that a path cannot carry, such as "a//b" or "..". */
    @ReadOperation
    @SuppressWarnings("deprecation") // Boot 3.5 does not take JSpecify's annotation to mean "optional".
    public WebEndpointResponse<Map<String, Object>> locks(@org.springframework.lang.Nullable String name) {
        if (name != null) {
            return holder(name);
        }
        Monitor monitor = Engine.monitorOf(locks);
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("leaseCount", monitor.leasesHeld());
        body.put("waiterCount", monitor.waiters());
        body.put("leases", describe(monitor.leases(MOST_LISTED)));
        body.put("waiters", describe(monitor.waiting(MOST_LISTED)));
        return new WebEndpointResponse<>(body);
    }

    @ReadOperation
    public WebEndpointResponse<Map<String, Object>> holder(
            @Selector(match = Selector.Match.ALL_REMAINING) String... path) {
        if (path.length == 0) {
            return locks(null);
        }
        String name = String.join("/", path);
        return answer(() -> {
            Optional<LockHolder> holder = locks.holder(name);
            Map<String, Object> body = new LinkedHashMap<>();
            body.put("name", name);
            body.put("held", holder.isPresent());
            holder.ifPresent(found -> describe(found, body));
            return new WebEndpointResponse<>(body);
        });
    }

    @WriteOperation
    public WebEndpointResponse<Map<String, Object>> revoke(String name, String token) {
        if (!allowRevoke) {
            return error(STATUS_FORBIDDEN, "Revoking needs " + EndpointProperties.PREFIX + ".allow-revoke=true");
        }
        return answer(() -> {
            if (!locks.revoke(name, token)) {
                return error(STATUS_CONFLICT, "That token does not hold the lock. Look the lock up again");
            }
            log.warn("Lock " + Text.quote(name) + " was revoked through the actuator from " + Text.quote(token));
            return holder(name);
        });
    }

    private static void describe(LockHolder holder, Map<String, Object> body) {
        body.put("kind", holder.kind().name().toLowerCase(Locale.ROOT));
        body.put("token", holder.token());
        holder.application().ifPresent(application -> body.put("application", application));
        holder.host().ifPresent(host -> body.put("host", host));
        holder.pid().ifPresent(pid -> body.put("pid", pid));
        holder.acquiredAt().ifPresent(at -> body.put("acquiredAt", at.toString()));
        holder.ttl().ifPresent(ttl -> body.put("ttlMillis", ttl.toMillis()));
        body.put("holders", holder.holders());
        body.put("waiting", holder.waiting());
    }

    private static List<Map<String, Object>> describe(List<Monitor.User> users) {
        return users.stream().map(RedisLocksEndpoint::describe).toList();
    }

    private static Map<String, Object> describe(Monitor.User user) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("name", user.name());
        entry.put("keyPrefix", user.keyPrefix());
        entry.put("mode", user.mode());
        entry.put("thread", user.thread());
        entry.put("ageMillis", user.age().toMillis());
        return entry;
    }

    private static WebEndpointResponse<Map<String, Object>> answer(
            Supplier<WebEndpointResponse<Map<String, Object>>> operation) {
        try {
            return operation.get();
        } catch (IllegalArgumentException e) {
            return error(STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (LockUnavailableException e) {
            return error(STATUS_SERVICE_UNAVAILABLE, String.valueOf(e.getMessage()));
        }
    }

    private static WebEndpointResponse<Map<String, Object>> error(int status, String message) {
        return new WebEndpointResponse<>(Map.of("error", message), status);
    }
}
