package io.github.redislock.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Hibernate writes at the commit, long after a lock's scope has ended. The transaction manager is the application's own. */
class JpaTransactionTest extends TransactionContract {

    @Override
    Class<?> dataAccess() {
        return Jpa.class;
    }

    @Test
    void anEntityLoadedBeforeTheLockIsRefreshed() {
        assertThat(readAgainUnderTheLock(transactions)).isEqualTo(1);
    }

    @Entity(name = "account")
    static class Account {
        @Id
        String id;

        long balance;
    }

    static class Jpa {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Account.class.getName()));
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }

        @Bean
        Balances balances(EntityManagerFactory factory) {
            EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
            return new Balances() {
                @Override
                public long read(String id) {
                    return entities.find(Account.class, id).balance;
                }

                @Override
                public void write(String id, long balance) {
                    entities.find(Account.class, id).balance = balance;
                }
            };
        }
    }
}
