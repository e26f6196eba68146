package dev.ebb.cli.simulation;

import com.google.protobuf.Timestamp;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.WatchStream;
import dev.ebb.controller.store.Store;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The real controller with its store, its watch and its reconcilers, and one consumer of its stream. */
final class ControllerProcess implements AutoCloseable {
    static final Duration WINDOW = Duration.ofSeconds(12);
    static final int MAX_CLOCK_ERROR_SECONDS = 30;

    /** How long the controller goes on naming traffic again. It does not store what that takes. */
    private static final Duration RENAMING = Duration.ofMinutes(3);

    private final Schedule schedule;
    private final Cluster cluster;
    private final Callers callers;
    private final ApiConnection api;
    private final Path directory;
    private final List<Call> awaitingNames = new ArrayList<>();
    private final Map<List<Object>, Edge> streamed = new HashMap<>();
    private @Nullable Store store;
    private LaggingWatch watch;
    private Reconcilers reconcilers;
    private Instant startedAt;
    private WatchStream consumer;
    private Duration clockError = Duration.ZERO;

    ControllerProcess(Schedule schedule, Cluster cluster, Callers callers, ApiConnection api, Path directory) {
        this.callers = callers;
        this.api = api;
        this.schedule = schedule;
        this.cluster = cluster;
        this.directory = directory;
        start();
    }

    /** Null while it is down. */
    @Nullable
    Controller running() {
        return store == null ? null : store.controller();
    }

    Instant trueTime(Timestamp controllersTime) {
        return Times.instant(controllersTime).minus(clockError);
    }

    boolean knew(ActualPod pod, Instant time) {
        return watch.knew(pod, time);
    }

    boolean met(ActualPod pod) {
        return watch.met(pod);
    }

    /** Whether an agent has told the controller that now runs. */
    boolean wasTold(Call call) {
        return call.toldAt != null && !call.toldAt.isBefore(startedAt);
    }

    private Instant clock() {
        return schedule.now().plus(clockError);
    }

    private void start() {
        watch = new LaggingWatch(schedule, cluster, _ -> true, this::clock);
        store = Store.open(directory, watch.inventory, this::clock, Controller.Settings.DEFAULT);
        reconcilers = new Reconcilers(cluster, callers, api, watch, store.controller(), this::clock);
        startedAt = schedule.now();
        consumer = store.controller()
                .watch(
                        WatchRequest.newBuilder()
                                .setIdleAfter(Times.proto(WINDOW))
                                .build(),
                        () -> {});
    }

    /** Comes before the nodes' turn in each second. */
    void injectFaults() {
        if (store == null) {
            if (schedule.recovers(6)) {
                start();
            }
        } else if (schedule.strikes(Fault.CONTROLLER_CRASH, 60)) {
            crash();
        } else if (schedule.strikes(Fault.CONTROLLER_CLOCK, 100)) {
            crash();
            clockError = schedule.offset(MAX_CLOCK_ERROR_SECONDS);
        } else if (schedule.strikes(Fault.DAMAGED_STORE, 150)) {
            crash();
            damage();
        } else {
            watch.step();
        }
    }

    private void crash() {
        Manifests.RULES.forEach(
                rule -> schedule.count("restarts while " + cluster.phase(rule).text()));
        close();
        awaitingNames.forEach(call -> call.ambiguous |= !schedule.isDue(call.time.plus(RENAMING)));
        awaitingNames.clear();
    }

    private void damage() {
        try {
            Files.write(directory.resolve("ebb.db"), new byte[100], StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Notes that a report of a call came in. A total by address can't be shared out between two holders, so the call's
     * names are uncertain if one of its pods has ended by now. They are too if the controller's clock is wrong, as
     * pods come and go, or if it crashes with the names still to be put right.
     */
    void arrived(Call call) {
        boolean ended = call.pods().anyMatch(pod -> schedule.isDue(pod.ended));
        call.ambiguous |= call.client != null && (ended || !clockError.isZero());
        if (!call.pods().allMatch(pod -> knew(pod, schedule.now()))) {
            call.ambiguous |= ended;
            awaitingNames.add(call);
        }
    }

    void step() {
        if (store != null) {
            store.controller().step();
            if (schedule.oneIn(8)) {
                store.flush();
            }
            consume();
            try {
                reconcilers.step();
            } catch (ApiConnection.Killed _) {
                crash();
            }
        }
    }

    private void consume() {
        for (WatchResponse event; (event = consumer.poll()) != null; ) {
            switch (event.getEventCase()) {
                case SNAPSHOT -> {
                    if (event.getSnapshot().getFirst()) {
                        streamed.clear();
                    }
                    event.getSnapshot().getEdgesList().forEach(this::hold);
                }
                case EDGE_NEW -> hold(event.getEdgeNew());
                case EDGE_UPDATED -> hold(event.getEdgeUpdated());
                case EDGE_REMOVED -> streamed.remove(key(event.getEdgeRemoved()));
                default -> {}
            }
        }
    }

    private void hold(Edge edge) {
        streamed.put(key(edge), edge);
    }

    private static List<Object> key(Edge edge) {
        return List.of(edge.getClient(), edge.getServer(), edge.getPort(), edge.getProtocol(), edge.getClass_());
    }

    /** The map that a consumer has pieced together from the stream. */
    Collection<Edge> streamed() {
        return streamed.values();
    }

    void flush() {
        store.flush();
    }

    /** Stops cleanly, and starts again. */
    void restart() {
        flush();
        close();
        start();
    }

    GetMapResponse map() {
        return running().mapQueries().getMap(GetMapRequest.getDefaultInstance());
    }

    List<Idleness> idleness() {
        return store == null
                ? List.of()
                : store.controller()
                        .mapQueries()
                        .getIdleness(GetIdlenessRequest.newBuilder()
                                .setIdleAfter(Times.proto(WINDOW))
                                .build())
                        .getWorkloadsList();
    }

    @Override
    public String toString() {
        return "the controller started at " + startedAt + ", and its clock is off by " + clockError;
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
            store = null;
        }
    }
}
