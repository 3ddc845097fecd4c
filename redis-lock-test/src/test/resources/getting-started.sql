create table account (id bigint primary key, balance bigint not null);
insert into account values (7, 0);
