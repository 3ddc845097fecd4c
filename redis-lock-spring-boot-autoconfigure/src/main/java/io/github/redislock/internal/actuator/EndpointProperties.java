package io.github.redislock.internal.actuator;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The endpoint's own settings.
 *
 * @param allowRevoke Whether the endpoint may take a lock from its holder. Exposing the endpoint does not allow that.
 */
@ConfigurationProperties(EndpointProperties.PREFIX)
record EndpointProperties(@DefaultValue("false") Boolean allowRevoke) {
    static final String PREFIX = "management.endpoint.redislocks";
}
