package dev.ebb.controller.use;

import com.google.common.collect.Streams;
import dev.ebb.api.rule.KeepAwake;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What counts as use of some workloads that are taken as one application. */
public record UseDefinition(KeepAwake settings, ObservedUse usage, WorkloadRoles roles) {
    /** DNS, NTP, OTLP, StatsD, Datadog, Zipkin, Jaeger, Pushgateway, Loki, Fluentd, Beats, syslog and GELF. */
    private static final Set<Integer> TELEMETRY_PORTS = Set.of(
            53, 853, 123, 4317, 4318, 8125, 8126, 9411, 5778, 6831, 6832, 14250, 14268, 9091, 3100, 24224, 5044, 514,
            12201);

    public UseDefinition(KeepAwake settings, ObservedUse usage, Inventory inventory) {
        this(settings, usage, new WorkloadRoles(inventory, usage));
    }

    /** Whether a worker's call out of its application shows it to be at work. */
    public static boolean isWork(int port, boolean toInfrastructure) {
        return !toInfrastructure && !TELEMETRY_PORTS.contains(port);
    }

    boolean isWork(Traffic call) {
        return isWork(call.port(), roles.isInfrastructure(call.server()));
    }

    /**
     * Every sign of use.
     *
     * @param members those that would be stopped together
     * @param application these, and the application's others that are left running
     */
    public Stream<Use> uses(Set<Peer> members, Set<Peer> application) {
        return Streams.concat(
                usage.into(members).flatMap(this::of),
                workerCalls(members, application).flatMap(this::ofWorker),
                inContainers(members));
    }

    public Stream<Use> inContainers(Set<Peer> members) {
        return usage.inContainers().stream()
                .filter(use -> members.contains(use.workload()) && (settings.cpu() || use.kind() != Use.Kind.CPU));
    }

    /** What a call from outside counts for. */
    public Stream<Use> of(Traffic call) {
        Traffic counted = settings.clockwork() ? call : call.irregular();
        return call(call.server(), Peers.text(call.client()), counted.last(), counted.isOpen());
    }

    public UseDefinition withoutClockwork() {
        return new UseDefinition(settings.withoutClockwork(), usage, roles);
    }

    public Stream<Use> call(Peer server, String client, Instant last, boolean open) {
        Use call = Use.past(Use.Kind.CALL, server, last, "used by " + client);
        if (!open || settings.silentFor().isZero()) {
            return Stream.of(call);
        }
        String what = "%s has a connection open that has not been silent for %s"
                .formatted(client, Durations.text(settings.silentFor()));
        return Stream.of(
                call,
                new Use(Use.Kind.OPEN_CONNECTION, server, last, last, last.plus(settings.silentFor()), false, what));
    }

    /** The calls out of the application that show one of these members to be at work. */
    public Stream<Traffic> workerCalls(Set<Peer> members, Set<Peer> application) {
        Set<Peer> workers = members.stream()
                .filter(each -> settings.workers() && roles.isWorker(each))
                .collect(Collectors.toSet());
        return usage.outOf(application).filter(call -> workers.contains(call.client()) && isWork(call));
    }

    /** What one of those counts for. */
    public Stream<Use> ofWorker(Traffic call) {
        // Whoever has a consumer stopped anyway does not want its waiting to keep the rest awake, but may want it to
        // finish its queue.
        boolean waits = call.isOpen() && settings.stopsAnyway(call.client().getName());
        if (waits && !settings.drains()) {
            return Stream.empty();
        }
        return Stream.of(Use.past(
                Use.Kind.WORKER_CALL,
                call.client(),
                (waits || !settings.clockwork() ? call.irregular() : call).last(),
                "%s, whose work comes through no Service, calls %s; keepAwake.workers turns this off"
                        .formatted(call.client().getName(), Peers.text(call.server()))));
    }
}
