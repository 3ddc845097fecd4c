package io.github.redislock.sample.images;

import io.github.redislock.RedisLockOperations;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
public class ImageService {
    private final RedisLockOperations locks;
    private final ImageRepository images;

    ImageService(RedisLockOperations locks, ImageRepository images) {
        this.locks = locks;
        this.images = images;
    }

    /** The lock makes editors take turns. The token stops one that stalled and lost the lock from writing late. */
    public void replace(String sku, List<String> files) {
        locks.lock("item:" + sku)
                .group("item")
                .fenced()
                .holdAtMost(Duration.ofMinutes(3))
                .run(lease -> images.replace(sku, files, lease.fencingToken()));
    }
}
