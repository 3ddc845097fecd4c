package io.github.redislock.benchmarks;

import io.github.redislock.RedisLock;
import io.github.redislock.reactor.ReactorLocks;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import reactor.core.publisher.Mono;

/** This library's async forms. A caller is a chain of futures, in which each call starts the next. */
record AsyncClient(BiFunction<Request, Runnable, CompletableFuture<?>> form) implements Client {

    static Client execute(Address address) {
        return onTemplate(
                address, (lock, work) -> lock.executeAsync(lease -> CompletableFuture.runAsync(work, Runnable::run)));
    }

    static Client acquire(Address address) {
        return onTemplate(
                address,
                (lock, work) -> lock.acquireAsync().thenCompose(lease -> {
                    work.run();
                    return lease.closeAsync();
                }));
    }

    static Client reactor(Address address) {
        return onTemplate(
                address,
                (lock, work) -> ReactorLocks.mono(lock, lease -> Mono.fromRunnable(work))
                        .toFuture());
    }

    private static Client onTemplate(Address address, BiFunction<RedisLock, Runnable, CompletableFuture<?>> form) {
        TemplateClient template = new TemplateClient(address);
        return new AsyncClient((request, work) -> form.apply(template.lock(request), work));
    }

    @Override
    public void hold(Request request, Runnable work) {
        form.apply(request, work).join();
    }

    @Override
    public void serve(Caller caller) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        chain(caller, done);
        done.join();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Its failure goes to done.
    private void chain(Caller caller, CompletableFuture<Void> done) {
        if (!caller.hasNext()) {
            done.complete(null);
            return;
        }
        form.apply(caller.next(), caller::work).whenComplete((result, failure) -> {
            if (failure == null) {
                chain(caller, done);
            } else {
                done.completeExceptionally(failure);
            }
        });
    }
}
