package io.github.redislock.database.bank;

import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.OneToOne;

@Entity
public class Card {
    @EmbeddedId
    public CardId id;

    @OneToOne
    public Customer customer;

    public long uses;

    @Embeddable
    public record CardId(String scheme, long digits) {}
}
