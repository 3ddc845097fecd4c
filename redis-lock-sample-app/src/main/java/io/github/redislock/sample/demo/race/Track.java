package io.github.redislock.sample.demo.race;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Admits one demonstration at a time, as they share rows. The lock under test cannot be its own referee. */
@Component
class Track {
    private final Semaphore free = new Semaphore(1);
    private final Instances instances;

    Track(Instances instances) {
        this.instances = instances;
    }

    <T> T alone(Supplier<T> demonstration) {
        instances.awaitB();
        if (!free.tryAcquire()) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "Another race is running. Try again in a moment.");
        }
        try {
            return demonstration.get();
        } finally {
            free.release();
        }
    }
}
