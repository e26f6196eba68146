package dev.ebb.controller.diagnosis;

import com.google.common.collect.Streams;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.api.rule.SpecChange;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Use;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the use that keeps some workloads awake, by the same definition as their rule.
 *
 * @param members those that would be stopped
 * @param application these, and those that are left running
 */
record UseObstacles(UseDefinition use, RuleSettings settings, Set<Peer> members, Set<Peer> application, Instant now) {
    static final String WEB_SOCKETS_RISK =
            "A page that only reconnects its WebSocket gets no answer until something else wakes the application.";

    /** Of a crowd of visitors, the latest are enough. */
    private static final int MAX_CALLERS = 20;

    Stream<Obstacle> all() {
        List<List<Traffic>> inbound = byEdge(use.usage().into(members));
        List<List<Traffic>> outbound = byEdge(use.workerCalls(members, application));
        // Only the waker knows whose calls it passes on, and the rule's status tells of those.
        List<List<Traffic>> direct = inbound.stream()
                .filter(sides -> !Installation.isWaker(sides.getFirst().client()))
                .toList();
        UseDefinition irregular = use.withoutClockwork();
        List<Obstacle> callers = Stream.concat(
                        direct.stream()
                                .flatMap(sides ->
                                        latest(sides, irregular::of).map(last -> caller(sides, last)).stream()),
                        outbound.stream()
                                .flatMap(
                                        sides -> latest(sides, irregular::ofWorker)
                                                .map(last -> worker(sides.getFirst(), last))
                                                .stream()))
                .toList();
        return Streams.concat(
                inbound.stream().flatMap(sides -> clockwork(sides, use::of)).limit(MAX_CALLERS),
                outbound.stream()
                        .flatMap(sides -> clockwork(sides, use::ofWorker))
                        .limit(MAX_CALLERS),
                direct.stream().flatMap(this::webSocket).limit(1),
                callers.stream().limit(MAX_CALLERS),
                callers.size() > MAX_CALLERS
                        ? Stream.of(Obstacle.of(
                                Use.Kind.CALL.reason(),
                                (callers.size() - MAX_CALLERS) + " earlier callers are left out: ebb map has them all"))
                        : Stream.empty(),
                use.inContainers(members).filter(this::counts).map(this::inContainer));
    }

    /** The sides of each edge together, the latest edge first. */
    private static List<List<Traffic>> byEdge(Stream<Traffic> calls) {
        return List.copyOf(
                calls.sorted(Comparator.comparing(Traffic::last).reversed().thenComparing(Traffic::text))
                        .collect(Collectors.groupingBy(Traffic::text, LinkedHashMap::new, Collectors.toList()))
                        .values());
    }

    private boolean counts(Use each) {
        return each.counts(now.minus(settings.idleAfter()), now);
    }

    /** A call comes before the open connection that it leaves. */
    private Optional<Use> latest(List<Traffic> sides, Function<Traffic, Stream<Use>> uses) {
        return sides.stream()
                .flatMap(uses)
                .filter(this::counts)
                .max(Comparator.comparing(Use::kind, Comparator.reverseOrder()).thenComparing(Use::at));
    }

    private static Stream<Clockwork> rhythms(List<Traffic> sides) {
        return sides.stream()
                .flatMap(side -> Stream.ofNullable(side.clockwork()))
                .limit(1);
    }

    private Stream<Obstacle> clockwork(List<Traffic> sides, Function<Traffic, Stream<Use>> uses) {
        return rhythms(sides)
                .filter(_ -> use.settings().clockwork() && latest(sides, uses).isPresent())
                .map(
                        each -> Obstacle.cured(
                                "Clockwork",
                                sides.getFirst().text() + " with " + each.text(),
                                SpecChange.NO_CLOCKWORK,
                                "Someone who only watches a page that polls at a steady pace is taken for a machine. Any other request still counts."));
    }

    private Stream<Obstacle> webSocket(List<Traffic> sides) {
        Traffic call = sides.getFirst();
        return rhythms(sides)
                .filter(each ->
                        each.pings() && settings.waker().webSocketsWake() && call.isOpen() && mayCarryUsers(sides))
                .map(_ -> Obstacle.cured(
                        "WebSocket",
                        call.text()
                                + " with pings on an open connection, as a forgotten tab's WebSocket does; its reconnect would end each sleep",
                        SpecChange.NO_WEB_SOCKETS,
                        WEB_SOCKETS_RISK));
    }

    /** Ingress controllers call pods' own addresses, where other clients go through a Service. */
    private boolean mayCarryUsers(List<Traffic> sides) {
        Peer client = sides.getFirst().client();
        return !Peers.isWorkload(client)
                || use.roles().followsEndpoints(client)
                || sides.stream()
                        .anyMatch(side -> side.clientSide() && side.service().isEmpty());
    }

    private Obstacle caller(List<Traffic> sides, Use last) {
        Traffic call = sides.getFirst();
        String reason = last.kind().reason();
        String evidence = evidence(call, last);
        if (last.kind() == Use.Kind.OPEN_CONNECTION) {
            return Obstacle.cured(
                    reason,
                    evidence + ", and keeps a connection open",
                    new SpecChange("keepAwake.openConnections", false),
                    "A session that has been silent for the idle time, such as a long query's, is cut off.");
        }

        if (Kind.CRON_JOB.isKindOf(call.client())
                && call.client().getNamespace().equals(call.server().getNamespace())
                && ObjectNames.isName(call.client().getName())) {
            return Obstacle.cured(
                    reason,
                    evidence,
                    new SpecChange(
                            "workloads",
                            List.of(Map.of(
                                    "group",
                                    Kind.CRON_JOB.group,
                                    "kind",
                                    Kind.CRON_JOB.title,
                                    "name",
                                    call.client().getName()))),
                    "The CronJob is suspended during sleep, and its missed runs are left out.");
        }
        Optional<SpecChange> cure = SpecChange.ignoring(call.client(), call.server(), call.port());
        return mayCarryUsers(sides)
                ? new Obstacle(
                        reason,
                        evidence,
                        cure,
                        "People may come this way, so ignoring it would hide them and leave them unanswered.",
                        false)
                : new Obstacle(
                        reason,
                        evidence,
                        cure,
                        "None of its calls would wake the application, also those that it makes for a person.",
                        true);
    }

    private Obstacle worker(Traffic call, Use last) {
        return Obstacle.cured(
                last.kind().reason(),
                evidence(call, last) + ", and its work comes through no Service",
                SpecChange.ignoring(call.client(), call.server(), call.port())
                        .filter(_ -> Peers.isWorkload(call.server()))
                        .orElse(new SpecChange("keepAwake.workers", false)),
                "It may be stopped in the middle of a job, and new work waits until something wakes it. See wakeEvery.");
    }

    private String evidence(Traffic call, Use last) {
        return "%s, last %s%s"
                .formatted(call.text(), ago(last), call.clockwork() == null ? "" : " apart from its clockwork");
    }

    /** CPU that is over, or that a start or a call explains, needs no cure. */
    private Obstacle inContainer(Use each) {
        String evidence = each.underWay() ? each.what() : ago(each) + ": " + each.what();
        return each.kind() == Use.Kind.CPU
                ? new Obstacle(
                        each.kind().reason(),
                        evidence,
                        Optional.of(new SpecChange("keepAwake.cpu", false)),
                        "Work that shows only as CPU is cut off.",
                        each.underWay())
                : Obstacle.of(each.kind().reason(), evidence);
    }

    private String ago(Use each) {
        return Durations.rough(Times.earlier(each.at(), now).until(now)) + " ago";
    }
}
