package io.github.redislock.internal.actuator;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;
import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;

import io.github.redislock.LockHolder;
import io.github.redislock.LockUnavailableException;
import io.github.redislock.RedisLockTemplate;
import io.github.redislock.internal.Text;
import io.github.redislock.internal.front.Engine;
import io.github.redislock.internal.front.Inspector;
import io.github.redislock.internal.monitor.Monitor;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * Shows who holds a lock, and revokes it. Replies are maps of plain values, so they look the same with every JSON
 * library that Boot supports.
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

    /**
     * Returns this instance's leases and waiters. With {@code scope=all}, it returns the locks of all instances. With
     * {@code name}, it returns that lock's holder, also for a name that cannot be part of a path, such as "a//b".
     */
    @ReadOperation
    @SuppressWarnings("deprecation") // Boot 3.5 does not take JSpecify's annotation to mean "optional".
    public WebEndpointResponse<Map<String, Object>> locks(
            @org.springframework.lang.Nullable String name,
            @org.springframework.lang.Nullable String keyPrefix,
            @org.springframework.lang.Nullable String scope,
            @org.springframework.lang.Nullable String prefix) {
        if (name != null) {
            return lookUp(keyPrefix, name);
        }
        if (scope != null) {
            return scope.equals("all")
                    ? answer(() -> listAll(keyPrefix, prefix == null ? "" : prefix))
                    : error(STATUS_BAD_REQUEST, "scope must be 'all' or left out, but is " + Text.quote(scope));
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
    @SuppressWarnings("deprecation")
    public WebEndpointResponse<Map<String, Object>> holder(
            @org.springframework.lang.Nullable String keyPrefix,
            @Selector(match = Selector.Match.ALL_REMAINING) String... path) {
        return path.length == 0 ? locks(null, null, null, null) : lookUp(keyPrefix, String.join("/", path));
    }

    private WebEndpointResponse<Map<String, Object>> lookUp(@Nullable String keyPrefix, String name) {
        return answer(() -> {
            Optional<LockHolder> holder = inspector().holder(keyPrefix, name);
            Map<String, Object> body = new LinkedHashMap<>();
            body.put("name", name);
            body.put("held", holder.isPresent());
            holder.ifPresent(found -> describe(found, body));
            return new WebEndpointResponse<>(body);
        });
    }

    @WriteOperation
    @SuppressWarnings("deprecation")
    public WebEndpointResponse<Map<String, Object>> revoke(
            String name, String token, @org.springframework.lang.Nullable String keyPrefix) {
        if (!allowRevoke) {
            return error(STATUS_FORBIDDEN, "Revoking needs " + EndpointProperties.PREFIX + ".allow-revoke=true");
        }
        return answer(() -> {
            if (!inspector().revoke(keyPrefix, name, token)) {
                return error(STATUS_CONFLICT, "That token does not hold the lock. Look the lock up again");
            }
            log.warn("Lock " + Text.quote(name) + " was revoked through the actuator from " + Text.quote(token));
            return lookUp(keyPrefix, name);
        });
    }

    private WebEndpointResponse<Map<String, Object>> listAll(@Nullable String keyPrefix, String namePrefix) {
        Inspector.Listing listing = inspector().list(keyPrefix, namePrefix);
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("found", listing.locks().size());
        body.put("cutShort", !listing.complete());
        body.put(
                "locks",
                listing.locks().stream()
                        .limit(MOST_LISTED)
                        .map(RedisLocksEndpoint::describe)
                        .toList());
        return new WebEndpointResponse<>(body);
    }

    private Inspector inspector() {
        return new Inspector(Objects.requireNonNull(Engine.of(locks), "The lock template is a mock"));
    }

    private static Map<String, Object> describe(Inspector.Entry lock) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("name", lock.name());
        describe(lock.holder(), entry);
        lock.holder()
                .acquiredAt()
                .ifPresent(at -> entry.put(
                        "ageMillis", Duration.between(at, Instant.now()).toMillis()));
        return entry;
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
