package io.github.redislock.database.bank;

import jakarta.persistence.EntityManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The ways in which controllers reach a locked credit, under Boot's default open-in-view. */
@RestController
class BankController {
    private final Accounts accounts;
    private final Credits credits;
    private final EntityManager entities;
    private final TransactionTemplate transactions;

    BankController(Accounts accounts, Credits credits, EntityManager entities, TransactionTemplate transactions) {
        this.accounts = accounts;
        this.credits = credits;
        this.entities = entities;
        this.transactions = transactions;
    }

    @PostMapping("/{id}/twice")
    void twice(@PathVariable long id) {
        credits.byId(id);
        credits.byId(id);
    }

    @PostMapping("/{id}/find")
    int find(@PathVariable long id) {
        Account account = accounts.findById(id).orElseThrow();
        credits.byId(id);
        return account.tags.size();
    }

    @PostMapping("/{id}/query")
    void query(@PathVariable long id) {
        accounts.findByIdEquals(id);
        credits.byQuery(id);
    }

    @PostMapping("/{id}/argument")
    void argument(@PathVariable long id) {
        credits.passed(accounts.findById(id).orElseThrow());
    }

    @PostMapping("/{id}/association")
    void association(@PathVariable long id) {
        credits.through(entities.createQuery("from Posting where account.id = :id", Posting.class)
                .setParameter("id", id)
                .getSingleResult());
    }

    @PostMapping("/{id}/unrelated-query")
    void unrelatedQuery(@PathVariable long id) {
        accounts.count();
        credits.byId(id);
    }

    @PostMapping("/{id}/outer-transaction")
    void outerTransaction(@PathVariable long id) {
        transactions.executeWithoutResult(
                status -> credits.passed(accounts.findById(id).orElseThrow()));
    }

    @PostMapping("/{id}/lock-first")
    void lockFirst(@PathVariable long id) {
        transactions.executeWithoutResult(status -> credits.byId(id));
    }
}
