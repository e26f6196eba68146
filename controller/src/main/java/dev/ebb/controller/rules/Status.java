package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Condition;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.use.LeftRunning;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A rule's status. The CustomResourceDefinition describes each field.
 *
 * @param since null if no controller has acted on the rule
 */
public record Status(
        Phase phase,
        @Nullable Instant since,
        String reason,
        String message,
        long observedGeneration,
        List<Condition> conditions,
        List<Member> workloads,
        List<LeftRunning> leftRunning,
        List<Route> routes,
        @Nullable Timer timer,
        @Nullable Pause pause,
        String request,
        @Nullable Instant waivedKeepAwake,
        String touch,
        @Nullable Scheduled schedule,
        @Nullable Deletion deletion,
        Saved saved,
        Saved wouldHaveSaved) {

    /**
     * A Service's port, by name, and the waker's port that stands in for it.
     *
     * @param held whether the chart's admission policy is to keep new pods out of the Service, as they may not listen yet
     */
    public record Route(String service, String name, String protocol, int port, boolean scrape, boolean held) {
        Route holding(boolean hold) {
            return new Route(service, name, protocol, port, scrape, hold);
        }
    }

    public record Timer(Instant at, String cause, String revision) {}

    public record Scheduled(String state, @Nullable Instant nextChange, String nextState) {
        static Scheduled of(Schedule.Position position) {
            return position.next() instanceof Schedule.Change next
                    ? new Scheduled(position.state().text, next.at(), next.to().text)
                    : new Scheduled(position.state().text, null, "");
        }
    }

    public record Pause(Instant until, String reason, String message, String manager, long generation) {}

    static Status read(Tree status, String namespace) {
        Tree timer = status.at("timer");
        Tree schedule = status.at("schedule");
        Tree pause = status.at("pause");
        return new Status(
                Phase.read(status.text("phase")),
                status.time("since"),
                status.text("reason"),
                status.text("message"),
                (long) status.number("observedGeneration"),
                Condition.readAll(status),
                status.each("workloads").map(Member::read).toList(),
                status.each("leftRunning")
                        .map(each -> new LeftRunning(
                                Peers.of(each.text("group"), each.text("kind"), namespace, each.text("name")),
                                each.text("reason"),
                                each.text("message")))
                        .toList(),
                status.each("routes")
                        .map(each -> new Route(
                                each.text("service"),
                                each.text("name"),
                                each.text("protocol"),
                                (int) each.number("port"),
                                each.is("scrape"),
                                each.is("held")))
                        .toList(),
                timer.exists() ? new Timer(time(timer, "at"), timer.text("cause"), timer.text("revision")) : null,
                pause.exists()
                        ? new Pause(
                                time(pause, "until"),
                                pause.text("reason"),
                                pause.text("message"),
                                pause.text("manager"),
                                (long) pause.number("generation"))
                        : null,
                status.text("request"),
                status.time("waivedKeepAwake"),
                status.text("touch"),
                schedule.exists()
                        ? new Scheduled(schedule.text("state"), schedule.time("nextChange"), schedule.text("nextState"))
                        : null,
                Deletion.read(status.at("deletion")),
                Saved.read(status.at("saved")),
                Saved.read(status.at("wouldHaveSaved")));
    }

    private static Instant time(Tree object, String field) {
        return Objects.requireNonNullElse(object.time(field), Instant.EPOCH);
    }

    Map<String, Object> json() {
        return Fields.of(
                "phase",
                phase.text(),
                "since",
                since,
                "reason",
                reason,
                "message",
                message,
                "observedGeneration",
                observedGeneration,
                "conditions",
                conditions.stream().map(Condition::json).toList(),
                "workloads",
                workloads.stream().map(Member::json).toList(),
                "leftRunning",
                leftRunning.stream().map(Status::json).toList(),
                "routes",
                routes.stream().map(Status::json).toList(),
                "timer",
                timer == null ? null : json(timer),
                "pause",
                pause == null ? null : json(pause),
                "request",
                request,
                "waivedKeepAwake",
                waivedKeepAwake,
                "touch",
                touch,
                "schedule",
                schedule == null ? null : json(schedule),
                "deletion",
                deletion == null ? null : deletion.json(),
                "saved",
                saved.json(),
                "wouldHaveSaved",
                wouldHaveSaved.json());
    }

    private static Map<String, Object> json(Route it) {
        return Fields.of(
                "service",
                it.service,
                "name",
                it.name,
                "protocol",
                it.protocol,
                "port",
                it.port,
                "scrape",
                it.scrape ? true : null,
                "held",
                it.held ? true : null);
    }

    private static Map<String, Object> json(LeftRunning it) {
        Peer workload = it.workload();
        return Fields.of(
                "group",
                workload.getGroup(),
                "kind",
                workload.getKind(),
                "name",
                workload.getName(),
                "reason",
                it.reason(),
                "message",
                it.message());
    }

    private static Map<String, Object> json(Scheduled it) {
        return Fields.of("state", it.state, "nextChange", it.nextChange, "nextState", it.nextState);
    }

    private static Map<String, Object> json(Timer it) {
        return Fields.of("at", it.at, "cause", it.cause, "revision", it.revision);
    }

    private static Map<String, Object> json(Pause it) {
        return Fields.of(
                "until", it.until,
                "reason", it.reason,
                "message", it.message,
                "manager", it.manager,
                "generation", it.generation);
    }
}
