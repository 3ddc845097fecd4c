package io.github.redislock.internal.link.driver;

/** A server's host and port. With port 0, the host is the path of a Unix socket or a description. */
public record Address(String host, int port) {

    /** Stands for the one server of a factory that does not say where it connects. */
    static final Address OF_FACTORY = new Address("the connection factory's server", 0);

    /** Reads {@code host:port}. A Cluster node leaves the host out when it is that of {@code source}. */
    public static Address parse(String text, Address source) {
        int colon = text.lastIndexOf(':');
        return new Address(
                colon == 0 ? source.host : text.substring(0, colon), Integer.parseInt(text.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return port == 0 ? host : host + ":" + port;
    }
}
