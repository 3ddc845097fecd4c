package io.github.redislock.spring.transaction;

/** A table of balances, through one kind of data access. Both calls join the caller's transaction. */
interface Balances {

    long read(String id);

    void write(String id, long balance);
}
