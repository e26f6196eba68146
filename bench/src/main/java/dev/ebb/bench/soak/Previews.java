package dev.ebb.bench.soak;

import dev.ebb.bench.players.WakerPlayer;
import dev.ebb.kube.ApiClient;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Keeps some {@link Preview}s going side by side. Each sleeps, wakes and is resized a few times, and then makes way for a new one. */
final class Previews {
    static final String PREFIX = "preview-";

    private static final int AT_ONCE = 6;

    /** None is the size that a pod starts with. */
    private static final List<Integer> MILLICORES = List.of(200, 50, 300, 150);

    private final ApiClient api;
    private final WakerPlayer wakers;
    private final List<FutureTask<Integer>> lanes;
    private final AtomicInteger made = new AtomicInteger();
    private final AtomicInteger sleeps = new AtomicInteger();
    private final AtomicInteger wakes = new AtomicInteger();
    private final AtomicInteger resizes = new AtomicInteger();
    private final AtomicInteger rollouts = new AtomicInteger();
    private volatile boolean ending;

    Previews(ApiClient api, WakerPlayer wakers) {
        this.api = api;
        this.wakers = wakers;
        lanes = IntStream.range(0, AT_ONCE)
                .mapToObj(lane -> new FutureTask<>(() -> run(lane)))
                .toList();
        lanes.forEach(Thread::startVirtualThread);
    }

    /** Returns how many it has seen through. Their lives differ in length, so that the lanes fall out of step. */
    private int run(int lane) throws IOException, InterruptedException {
        int lives = 0;
        for (; !ending; lives++) {
            live(new Preview(api, PREFIX + made.incrementAndGet(), lane % 2 == 0), 1 + (lane + lives) % 3);
        }
        return lives;
    }

    private void live(Preview preview, int calls) throws IOException, InterruptedException {
        AtomicInteger changes = preview.inPlace() ? resizes : rollouts;
        preview.create();
        preview.bound(MILLICORES.getFirst());
        preview.awaitSize(MILLICORES.getFirst());
        changes.incrementAndGet();
        preview.addRule();
        for (int call = 1; ; call++) {
            preview.awaitSleep();
            sleeps.incrementAndGet();
            if (call > calls || (ending && call > 1)) {
                break;
            }
            preview.bound(MILLICORES.get(call));
            preview.wake(wakers);
            wakes.incrementAndGet();
            preview.awaitSize(MILLICORES.get(call));
            changes.incrementAndGet();
        }
        preview.release();
        preview.delete();
    }

    /** Throws what has gone wrong with any so far. */
    void check() throws ExecutionException, InterruptedException {
        for (FutureTask<Integer> lane : lanes) {
            if (lane.isDone()) {
                lane.get();
            }
        }
    }

    /** Waits for those that are under way to end, and says what Ebb has done. */
    String finish() throws ExecutionException, InterruptedException {
        ending = true;
        int lives = 0;
        for (FutureTask<Integer> lane : lanes) {
            lives += lane.get();
        }
        return "%d namespaces, %s sleeps, %s wakes by a call, %s resizes in place and %s by rollout: nothing left behind"
                .formatted(lives, sleeps, wakes, resizes, rollouts);
    }
}
