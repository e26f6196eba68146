package dev.ebb.operator.sleep.run;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Bounds how many namespaces are worked on at once. One that somebody waits for leaves the queue, and goes ahead. */
final class PassQueue {
    private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
    private int free;

    PassQueue(int atOnce) {
        free = atOnce;
    }

    /** It completes with true once it has a turn, which must be released. To leave the queue, complete it with false. */
    synchronized CompletableFuture<Boolean> join() {
        if (free > 0) {
            free--;
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> place = new CompletableFuture<>();
        waiting.add(place);
        return place;
    }

    synchronized void release() {
        while (waiting.poll() instanceof CompletableFuture<Boolean> next) {
            if (next.complete(true)) {
                return;
            }
        }
        free++;
    }
}
