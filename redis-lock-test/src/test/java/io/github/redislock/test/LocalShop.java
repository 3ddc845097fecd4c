package io.github.redislock.test;

import io.github.redislock.test.LocalDevelopmentTest.Shop;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.context.TestConfiguration;

@TestConfiguration
@AutoConfigureRedisLock
class LocalShop {
    public static void main(String[] args) {
        SpringApplication.from(Shop::main).with(LocalShop.class).run(args);
    }
}
