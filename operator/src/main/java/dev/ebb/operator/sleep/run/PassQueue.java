package dev.ebb.operator.sleep.run;

import dev.ebb.common.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Bounds how many namespaces are worked on at once. One that somebody waits for leaves the queue, and no other starts meanwhile. */
final class PassQueue {
    private static final Duration REFRESH_PER_POD = Duration.ofMillis(4);

    private final Queue<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
    private int free;
    private int ahead;
    private Instant nextRefresh = Instant.MIN;

    PassQueue(int atOnce) {
        free = atOnce;
    }

    /** It completes with true once it has a turn, which must be released. To leave the queue, complete it with false. */
    synchronized CompletableFuture<Boolean> join() {
        CompletableFuture<Boolean> place = new CompletableFuture<>();
        waiting.add(place);
        admit();
        return place;
    }

    /**
     * The earliest time for a pass that only brings statuses up to date, in a namespace of so many pods. Those take turns, so that they
     * cost the same however large the cluster is, and come after the passes that wait now.
     */
    synchronized Instant bookRefresh(int pods, Instant now) {
        Duration turn = REFRESH_PER_POD.multipliedBy(pods);
        nextRefresh = Times.later(now.plus(turn.multipliedBy(waiting.size())), nextRefresh)
                .plus(turn);
        return nextRefresh;
    }

    /** For one that has left the queue, until it releases that. */
    synchronized void goAhead() {
        ahead++;
    }

    /** Takes what its place completed with. */
    synchronized void release(boolean turn) {
        if (turn) {
            free++;
        } else {
            ahead--;
        }
        admit();
    }

    private void admit() {
        while (free > 0 && ahead == 0 && waiting.poll() instanceof CompletableFuture<Boolean> next) {
            if (next.complete(true)) {
                free--;
            }
        }
    }
}
