package io.github.redislock.database.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToOne;
import jakarta.persistence.Version;

@Entity
public class Customer {
    @Id
    public long id;

    @Version
    public Long version;

    public long points;

    @OneToOne(mappedBy = "customer")
    public Card card;

    public long points() {
        return points;
    }

    public void earn() {
        points++;
    }
}
