create table if not exists item (
    sku           varchar(64) primary key,
    fencing_token bigint not null
);

create table if not exists item_image (
    sku        varchar(64) not null,
    sort_order integer not null,
    file_name  varchar(64) not null
);

create index if not exists item_image_by_sku on item_image (sku);

create table if not exists account (
    merchant_id bigint not null,
    coin        varchar(64) not null,
    balance     numeric(38, 8) not null,
    primary key (merchant_id, coin)
);
