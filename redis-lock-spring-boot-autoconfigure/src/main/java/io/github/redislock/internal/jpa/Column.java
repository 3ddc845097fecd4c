package io.github.redislock.internal.jpa;

import jakarta.persistence.EntityManagerFactory;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Blob;
import java.sql.Clob;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.hibernate.type.descriptor.java.spi.FormatMapperBasedJavaType;
import org.jspecify.annotations.Nullable;
import org.springframework.lang.Contract;

/**
 * One plain value of an entity. An association is represented by the id of its target, so no session is needed to
 * compare it.
 */
record Column(Type type, @Nullable Object value) {
    /** Marks a value that cannot be compared: a lazy attribute that was not loaded, or a LOB's handle. */
    private static final Object UNKNOWN = LazyPropertyInitializer.UNFETCHED_PROPERTY;

    /** The columns of a property. A collection has none. */
    static List<Column> of(Type type, @Nullable Object value, SessionFactoryImplementor factory) {
        List<Column> columns = new ArrayList<>(1);
        add(type, value, factory, columns);
        return columns;
    }

    private static void add(
            Type type, @Nullable Object value, SessionFactoryImplementor factory, List<Column> columns) {
        if (type.isCollectionType()) {
            return;
        }
        if (type.isAssociationType()) {
            columns.add(new Column(type, isPresent(value) ? target(value, factory) : value));
        } else if (type instanceof CompositeType composite) {
            Type[] types = composite.getSubtypes();
            Object[] parts = isPresent(value) ? composite.getPropertyValues(value) : null;
            for (int i = 0; i < types.length; i++) {
                add(types[i], parts == null ? value : parts[i], factory, columns);
            }
        } else {
            columns.add(new Column(type, value instanceof Blob || value instanceof Clob ? UNKNOWN : value));
        }
    }

    private static List<Column> target(Object entity, SessionFactoryImplementor factory) {
        LazyInitializer proxy = HibernateProxy.extractLazyInitializer(entity);
        EntityPersister persister = factory.getMappingMetamodel()
                .getEntityDescriptor(proxy == null ? entity.getClass() : proxy.getPersistentClass());
        Object id = ((EntityManagerFactory) factory).getPersistenceUnitUtil().getIdentifier(entity);
        return of(persister.getIdentifierType(), id, factory);
    }

    @Contract("null -> false")
    static boolean isPresent(@Nullable Object value) {
        return value != null && value != UNKNOWN;
    }

    static boolean all(List<Column> left, List<Column> right, BiPredicate<Column, Column> test) {
        return IntStream.range(0, left.size()).allMatch(i -> test.test(left.get(i), right.get(i)));
    }

    boolean matches(Column other) {
        return value == UNKNOWN || other.value == UNKNOWN || equals(other);
    }

    /** A database rounds times and decimals as it stores them, and Hibernate does not read them back. */
    boolean wasStoredAs(Column stored) {
        if (matches(stored)) {
            return true;
        }
        if (value instanceof BigDecimal mine && stored.value instanceof BigDecimal theirs) {
            return mine.setScale(theirs.scale(), RoundingMode.HALF_UP).compareTo(theirs) == 0;
        }
        Instant mine = instant(value);
        Instant theirs = instant(stored.value);
        if (mine == null || theirs == null) {
            return false;
        }
        long step = 1;
        while (step < 1_000_000_000 && theirs.getLong(ChronoField.NANO_OF_SECOND) % (step * 10) == 0) {
            step *= 10;
        }
        return Duration.between(mine, theirs).abs().compareTo(Duration.ofNanos(step)) < 0;
    }

    private static @Nullable Instant instant(@Nullable Object value) {
        if (value instanceof Temporal time && time.isSupported(ChronoField.INSTANT_SECONDS)) {
            return Instant.from(time);
        } else if (value instanceof LocalDateTime time) {
            return time.toInstant(ZoneOffset.UTC);
        } else if (value instanceof LocalTime time) {
            return time.atDate(LocalDate.EPOCH).toInstant(ZoneOffset.UTC);
        }
        return value instanceof Date date ? millis(date) : null;
    }

    @SuppressWarnings("JavaUtilDate") // The entity's choice. Its SQL subclasses have no toInstant.
    private static Instant millis(Date date) {
        return Instant.ofEpochMilli(date.getTime());
    }

    @Override
    public boolean equals(@Nullable Object object) {
        if (!(object instanceof Column other)) {
            return false;
        }
        if (!isPresent(value) || !isPresent(other.value) || type.isAssociationType()) {
            return Objects.equals(value, other.value);
        }
        Object stored = storedForm();
        return type.isEqual(value, other.value) || (stored != null && Objects.deepEquals(stored, other.storedForm()));
    }

    @Override
    public int hashCode() {
        if (!isPresent(value) || type.isAssociationType()) {
            return Objects.hashCode(value);
        }
        Object stored = storedForm();
        return stored == null ? type.getHashCode(value) : Arrays.deepHashCode(new Object[] {stored});
    }

    /**
     * The stored form of a converted or JSON attribute, whose class often has no {@code equals}. Null for other
     * attributes.
     */
    @SuppressWarnings("unchecked")
    private @Nullable Object storedForm() {
        if (!(type instanceof JdbcMapping mapping)) {
            return null;
        }
        if (mapping.getValueConverter() != null) {
            return mapping.convertToRelationalValue(value);
        }
        return mapping.getJavaTypeDescriptor() instanceof FormatMapperBasedJavaType<?> json
                ? ((FormatMapperBasedJavaType<Object>) json).toString(value)
                : null;
    }
}
