package io.github.redislock.database.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.UUID;

@Entity
public class Posting {
    @Id
    public String id = UUID.randomUUID().toString();

    @ManyToOne
    public Account account;

    public long amount;

    public static Posting on(Account account) {
        Posting posting = new Posting();
        posting.account = account;
        account.postings.add(posting);
        return posting;
    }
}
