package dev.ebb.browser;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Durations;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.RuleSummaries;
import dev.ebb.page.Controls;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** The rules of a {@link Town}, and a user who may change all but those of the namespace "shop". */
final class Rulebook implements Controls {
    private static final Duration SLEPT = Duration.ofMinutes(190);

    private record Entry(
            List<String> workloads, Duration idleAfter, String mode, String keptUntil, Map<String, ?> status) {}

    private final Map<String, Entry> entries = new ConcurrentSkipListMap<>();

    RuleSummaries standings() {
        return new RuleSummaries(this::rules, () -> true, InstantSource.system());
    }

    private List<Rule> rules() {
        return entries.entrySet().stream()
                .map(each -> rule(each.getKey(), each.getValue()))
                .toList();
    }

    private static Rule rule(String id, Entry entry) {
        String[] parts = id.split("/", 2);
        var annotations = Map.of(Rule.KEEP_AWAKE_UNTIL, entry.keptUntil);
        var workloads = entry.workloads.stream()
                .map(name -> Map.of("kind", "Deployment", "name", name))
                .toList();
        return Rule.read(new Tree(Map.of(
                "metadata", Map.of("namespace", parts[0], "name", parts[1], "uid", id, "annotations", annotations),
                "spec",
                        Map.of(
                                "workloads",
                                workloads,
                                "idleAfter",
                                Durations.text(entry.idleAfter),
                                "mode",
                                entry.mode),
                "status", entry.status)));
    }

    void clear() {
        entries.clear();
    }

    /** Puts a rule for the shop of a namespace. */
    void put(String namespace, String mode, Map<String, ?> status) {
        List<String> workloads = List.of("web", "api", "search", "db", "cache");
        entries.put(namespace + "/shop", new Entry(workloads, Duration.ofMinutes(30), mode, "", status));
    }

    static Map<String, ?> asleep() {
        String since = Instant.now().minus(SLEPT).toString();
        return Map.of(
                "phase", "Asleep",
                "since", since,
                "reason", "Idle",
                "message", "no use for 30m",
                "saved",
                        Map.of(
                                "sleeps",
                                "7",
                                "hours",
                                "60",
                                "cpuHours",
                                "75",
                                "memoryGiBHours",
                                "150",
                                "asOf",
                                since,
                                "cpus",
                                "1.25",
                                "memoryGiB",
                                "2.5"));
    }

    static Map<String, ?> asleepButForItsCache() {
        Map<String, Object> status = new HashMap<>(asleep());
        status.put(
                "leftRunning",
                List.of(Map.of(
                        "group",
                        "apps",
                        "kind",
                        "Deployment",
                        "name",
                        "cache",
                        "reason",
                        "EphemeralData",
                        "message",
                        "the data of its container redis would go with its pod: give it a PersistentVolumeClaim")));
        status.put(
                "workloads",
                Stream.of("web", "api", "search", "db")
                        .map(name -> Map.of("apiVersion", "apps/v1", "kind", "Deployment", "name", name))
                        .toList());
        return status;
    }

    static Map<String, ?> aboutToBeDeleted() {
        Map<String, Object> status = new HashMap<>(asleep());
        String now = Instant.now().toString();
        status.put("deletion", Map.of("since", now, "asOf", now, "unusedSeconds", "100", "dueSeconds", "50000"));
        return status;
    }

    static Map<String, ?> refused(String why) {
        String since = Instant.now().toString();
        Map<String, String> ready = Map.of(
                "type", "Ready", "status", "False", "reason", "Conflict", "message", why, "lastTransitionTime", since);
        return Map.of(
                "phase", "Awake", "since", since, "reason", "Conflict", "message", why, "conditions", List.of(ready));
    }

    /** {@code blocker} is what prevents a stop, or empty. */
    static Map<String, ?> awake(String blocker) {
        String since = Instant.now().toString();
        Map<String, String> stoppable = Map.of(
                "type",
                "Stoppable",
                "status",
                blocker.isEmpty() ? "True" : "False",
                "reason",
                blocker.isEmpty() ? "Stoppable" : "NetworkPolicy",
                "message",
                blocker,
                "lastTransitionTime",
                since);
        return Map.of(
                "phase",
                "Awake",
                "since",
                since,
                "reason",
                "Used",
                "message",
                "used by " + Town.INGRESS,
                "conditions",
                List.of(stoppable),
                "wouldHaveSaved",
                Map.of("sleeps", "3", "hours", "20", "cpuHours", "25", "memoryGiBHours", "50"));
    }

    private void change(String namespace, String rule, String keptUntil, Map<String, ?> status) {
        if (namespace.equals("shop")) {
            throw new Failure("<b>ada</b> cannot patch resource");
        }
        entries.computeIfPresent(
                namespace + "/" + rule,
                (_, old) -> new Entry(old.workloads, old.idleAfter, old.mode, keptUntil, status));
    }

    @Override
    public void sleep(String namespace, String rule) {
        change(namespace, rule, "", asleep());
    }

    @Override
    public void wake(String namespace, String rule) {
        change(namespace, rule, "", awake(""));
    }

    @Override
    public void keepAwake(String namespace, String rule, Duration time) {
        change(namespace, rule, Instant.now().plus(time).toString(), awake(""));
    }

    @Override
    public void endKeepAwake(String namespace, String rule) {
        change(namespace, rule, "", awake(""));
    }

    @Override
    public void enforce(String namespace, String rule) {
        entries.computeIfPresent(
                namespace + "/" + rule,
                (_, old) -> new Entry(old.workloads, old.idleAfter, "Enforce", old.keptUntil, old.status));
    }

    @Override
    public void setIdleAfter(String namespace, String rule, Duration idleAfter) {
        entries.computeIfPresent(
                namespace + "/" + rule,
                (_, old) -> new Entry(old.workloads, idleAfter, old.mode, old.keptUntil, old.status));
    }

    @Override
    public void create(
            String namespace, String rule, List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork) {
        List<String> names = workloads.stream().map(Peer::getName).toList();
        entries.put(namespace + "/" + rule, new Entry(names, idleAfter, "DryRun", "", Map.of()));
    }
}
