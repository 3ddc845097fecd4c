package io.github.redislock.database.bank;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Transient;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Has no version, so only the lock keeps its updates apart. Its mappings are those that a refresh could get wrong. */
@Entity
public class Account {
    @Id
    public long id;

    public long balance;
    public String note = "";

    /** Finer than any of the databases stores. */
    public Instant opened = Instant.ofEpochSecond(1_700_000_000, 123_456_789);

    @Column(precision = 10, scale = 2)
    public BigDecimal rate = new BigDecimal("1.005");

    @Convert(converter = LabelConverter.class)
    public Label label;

    @Embedded
    public Limits limits = new Limits();

    @ManyToOne(fetch = FetchType.LAZY)
    public Customer customer;

    @OneToMany(mappedBy = "account", cascade = CascadeType.ALL, orphanRemoval = true)
    public List<Posting> postings = new ArrayList<>();

    @ElementCollection
    public Set<String> tags = new HashSet<>();

    @Transient
    public long balanceAtLoad;

    @PostLoad
    void loaded() {
        balanceAtLoad = balance;
    }

    @Embeddable
    public static class Limits {
        public long overdraft;
    }

    /** Has no {@code equals}, so Hibernate takes it for changed at every flush. */
    public static final class Label {
        final String text;

        public Label(String text) {
            this.text = text;
        }
    }

    public static class LabelConverter implements AttributeConverter<Label, String> {
        @Override
        public String convertToDatabaseColumn(Label label) {
            return label == null ? null : label.text;
        }

        @Override
        public Label convertToEntityAttribute(String text) {
            return text == null ? null : new Label(text);
        }
    }
}
