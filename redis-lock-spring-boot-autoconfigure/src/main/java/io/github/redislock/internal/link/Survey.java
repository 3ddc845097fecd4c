package io.github.redislock.internal.link;

import io.github.redislock.internal.link.driver.Address;
import io.github.redislock.internal.time.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Asks several servers the same question, so that none is trusted only because it answers first. One survey runs at a
 * time.
 */
final class Survey {

    private final LinkContext context;
    private final Topology.Owner owner;
    private final AtomicBoolean running = new AtomicBoolean();

    Survey(LinkContext context, Topology.Owner owner) {
        this.context = context;
        this.owner = owner;
    }

    /**
     * Asks the servers, and then calls {@code conclude}. That happens when all have answered or failed, when the
     * answers are enough, or half a command timeout after the first answer.
     *
     * @param conclude gets at least one answer, in the order of the servers, and throws if they name no primary
     */
    <T> void run(
            List<Address> servers,
            Function<Address, CompletableFuture<T>> ask,
            Predicate<List<T>> enough,
            Consumer<List<T>> conclude) {
        if (running.getAndSet(true)) {
            return;
        }
        List<CompletableFuture<T>> asked = servers.stream().map(ask).toList();
        Supplier<List<T>> answers = () -> asked.stream()
                .filter(answer -> answer.isDone() && !answer.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .toList();
        CompletableFuture<List<T>> result = new CompletableFuture<>();
        asked.forEach(each -> Futures.when(each, (answer, failure) -> {
            boolean allDone = asked.stream().allMatch(CompletableFuture::isDone);
            List<T> soFar = answers.get();
            if (soFar.isEmpty()) {
                if (allDone) {
                    result.completeExceptionally(failure);
                }
            } else if (allDone || enough.test(soFar)) {
                result.complete(soFar);
            } else {
                context.threads().after(context.timeout() / 2, () -> result.complete(answers.get()));
            }
        }));
        Futures.when(result.thenAccept(conclude), (done, failure) -> {
            running.set(false);
            if (failure == null) {
                owner.primariesFound();
            } else {
                owner.lookUpFailed(failure);
            }
        });
    }
}
