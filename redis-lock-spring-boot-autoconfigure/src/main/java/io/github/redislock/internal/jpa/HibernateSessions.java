package io.github.redislock.internal.jpa;

import jakarta.persistence.EntityManager;
import java.util.List;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.hibernate.resource.jdbc.spi.PhysicalConnectionHandlingMode;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;

/** The Hibernate sessions that Spring has bound to a thread. Each method ignores any other resource. */
public final class HibernateSessions {
    private HibernateSessions() {}

    /** With open-in-view, a session keeps the connection of its first query. It takes another when it needs one. */
    public static void releaseIdleConnection(Object resource) {
        SessionImplementor session = sessionOf(resource);
        if (session != null && !session.isTransactionInProgress()) {
            LogicalConnectionImplementor connection =
                    session.getJdbcCoordinator().getLogicalConnection();
            // An open cursor would not survive it.
            if (connection.getConnectionHandlingMode() == PhysicalConnectionHandlingMode.DELAYED_ACQUISITION_AND_HOLD
                    && connection.isPhysicallyConnected()
                    && !connection.getResourceRegistry().hasRegisteredResources()) {
                connection.manualDisconnect();
            }
        }
    }

    /** Brings the session's entities up to date for a lock of these names. */
    public static void refresh(Object resource, List<String> names) {
        SessionImplementor session = sessionOf(resource);
        if (session != null && session.getPersistenceContextInternal().getNumberOfManagedEntities() > 0) {
            SessionRefresher.of(session).refresh(names);
            releaseIdleConnection(resource);
        }
    }

    public static void beforeCommit(Object resource) {
        if (SessionRefresher.anyOpen()) {
            SessionImplementor session = sessionOf(resource);
            if (session != null) {
                SessionRefresher.beforeCommit(session);
            }
        }
    }

    private static @Nullable SessionImplementor sessionOf(Object resource) {
        if (!(resource instanceof EntityManagerHolder holder)) {
            return null;
        }
        EntityManager manager;
        try {
            manager = holder.getEntityManager();
        } catch (IllegalStateException onlyAStatelessSession) {
            return null;
        }
        if (!manager.isOpen() || !(manager.getDelegate() instanceof SessionImplementor session)) {
            return null;
        }
        // A lock that an entity listener takes must not disturb the flush or load that called it.
        PersistenceContext context = session.getPersistenceContextInternal();
        return context.isFlushing() || !context.isLoadFinished() ? null : session;
    }
}
