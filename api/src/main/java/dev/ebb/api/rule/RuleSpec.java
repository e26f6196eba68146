package dev.ebb.api.rule;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.api.DurationText;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.UniqueItems;
import dev.ebb.common.Durations;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.Peer;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An AutoStoppingRule's spec as it is written. {@link RuleSettings} has the same with the defaults filled in. */
@ValidationRule(
        value = "has(self.workloads) || has(self.selector)",
        message = "must have workloads or a selector; for the whole namespace, write selector: {}")
@ValidationRule(value = "has(self.idleAfter) || has(self.schedules)", message = "must have idleAfter, or schedules")
@ValidationRule(
        value =
                "self.?detection.orValue(\"\") != \"Proxy\" || (size(self.?workloads.orValue([])) == 1 && !has(self.selector))",
        message = "with detection: Proxy, must name one workload and have no selector")
public record RuleSpec(
        @JsonPropertyDescription(
                "Deployments, StatefulSets, CronJobs, or anything with a scale subresource, by name. A custom kind must be in the chart's rbac.ownerKinds.")
        @Size(min = 1, max = 200)
        @UniqueItems(keys = {"group", "kind", "name"})
        List<WorkloadRef> workloads,

        @JsonPropertyDescription(
                "Deployments and StatefulSets by their own labels, except those that an operator controls. An empty selector is the whole namespace.")
        @Nullable
        LabelSelector selector,

        @JsonPropertyDescription(
                "How long they must go without use from outside, such as 15m or 1h30m. It must be shorter than the chart's retention. Only a rule with schedules may leave it out.")
        @DurationText
        String idleAfter,

        @JsonPropertyDescription(
                "Enforce stops them. DryRun only writes the Events WouldStop and WouldWake, and status.wouldHaveSaved.")
        @Default("DryRun")
        @Nullable
        Mode mode,

        @JsonPropertyDescription("Windows in which they sleep, whatever the timer says.") @Size(min = 1, max = 10)
        List<Window> schedules,

        @JsonPropertyDescription(
                "After how long without use the whole namespace is deleted, if it and the cluster opt in.")
        @DurationText
        String deleteAfter,

        @JsonPropertyDescription(
                "What sees use. Kernel, the default, is the agents. Proxy keeps the waker in the Ingress's path.")
        @Nullable
        Detection detection,

        @JsonPropertyDescription(
                "Whether the CronJobs that the selector matches are suspended during sleep. A wake starts none of the runs that they missed.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean suspendCronJobs,

        @JsonPropertyDescription(
                "How long they sleep at most. They then wake, as to drain a queue, and stop again when they are idle.")
        @DurationText
        String wakeEvery,

        @JsonPropertyDescription(
                "Traffic to or from them that is not use, and wakes nothing. All fields of an item must match.")
        @Size(max = 100)
        List<Ignored> ignore,

        @JsonPropertyDescription("What keeps them awake besides calls.") @Nullable
        KeepAwakeSpec keepAwake,

        @JsonPropertyDescription(
                "Names of workloads to stop although that loses their data, or leaves their queue or a caller unanswered.")
        @Size(max = 200)
        @UniqueItems
        List<@Size(max = ObjectNames.MAX_NAME) @Pattern(ObjectNames.NAME) String> stopAnyway,

        @JsonPropertyDescription(
                "Names of workloads that start one after another, before the rest. By default, what is called starts before its callers.")
        @Size(max = 200)
        @UniqueItems
        List<@Size(max = ObjectNames.MAX_NAME) @Pattern(ObjectNames.NAME) String> startOrder,

        @JsonPropertyDescription("Rules that wake before this one, and stay awake as long as it does.") @Size(max = 20)
        List<RuleName> dependsOn,

        @JsonPropertyDescription("Other namespaces whose rules may depend on this one. A name may end in *.")
        @Size(max = 100)
        List<@Size(min = 1, max = 64) @Pattern(ObjectNames.NAMESPACES) String> allowDependants,

        @JsonPropertyDescription("How callers are met during sleep.") @Nullable
        WakerSpec waker) {
    public enum Mode {
        DryRun,
        Enforce
    }

    public enum Detection {
        Kernel,
        Proxy
    }

    /** A null {@code group} is {@code apps}. */
    public record WorkloadRef(
            @Default("apps")
            @Size(max = ObjectNames.MAX_NAME)
            @Pattern("^$|" + ObjectNames.NAME)
            @JsonSetter(nulls = Nulls.SET)
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Nullable
            String group,

            @Required @Size(max = ObjectNames.MAX_KIND) @Pattern(ObjectNames.KIND)
            String kind,

            @Required @Size(max = ObjectNames.MAX_NAME) @Pattern(ObjectNames.NAME)
            String name) {
        private static final String APPS = Kind.DEPLOYMENT.group;

        static WorkloadRef to(Peer workload) {
            return new WorkloadRef(
                    workload.getGroup().equals(APPS) ? null : workload.getGroup(),
                    workload.getKind(),
                    workload.getName());
        }

        /** Without its namespace. The schema has one default for every kind's group. */
        Peer peer() {
            String given = Objects.requireNonNullElse(group, APPS);
            return given.equals(APPS) && kind.equals(Kind.CRON_JOB.title)
                    ? Kind.CRON_JOB.peer("", name)
                    : Peers.of(given, kind, "", name);
        }
    }

    @ValidationRule(value = "has(self.from) || has(self.to) || has(self.port)", message = "must have from, to or port")
    public record Ignored(
            @JsonPropertyDescription("The caller: NAMESPACE/WORKLOAD, in which either may be *, or an address range.")
            @Size(max = 320)
            @Pattern("^(" + END + ")$")
            String from,

            @JsonPropertyDescription(
                    "What is called, in the same form or, with DNS names, as a hostname that may start with *.")
            @Size(max = 320)
            @Pattern("^(" + END + "|" + IgnoreRule.HOSTNAME + ")$")
            String to,

            @JsonPropertyDescription("The server's own port, and not its Service's.") @Min(1) @Max(65_535) @Nullable
            Integer port) {
        private static final String END =
                "(\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)|[0-9a-fA-F:.]*[:.][0-9a-fA-F:.]*(/[0-9]{1,3})?";

        IgnoreRule rule() {
            return new IgnoreRule(
                    from.isEmpty() ? null : IgnoreRule.End.parse(from),
                    to.isEmpty() ? null : IgnoreRule.End.parseServer(to),
                    Objects.requireNonNullElse(port, 0));
        }
    }

    public record Window(
            @JsonPropertyDescription("When the window opens, such as \"0 20 * * 1-5\".") @Required @CronText
            String sleep,

            @JsonPropertyDescription("When it closes, and they wake.") @Required @CronText
            String wake,

            @JsonPropertyDescription("An IANA name, such as Europe/Berlin or UTC.")
            @Required
            @Size(min = 1, max = 64)
            @ValidationRule(
                    value = "timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0",
                    message = "must be an IANA time zone, such as Europe/Berlin")
            String timeZone,

            @JsonPropertyDescription("Whether callers are turned away. If not, a call wakes them.")
            boolean force) {}

    public record KeepAwakeSpec(
            @JsonPropertyDescription("Whether an open TCP connection from outside keeps them awake. Default true.")
            @Nullable
            Boolean openConnections,

            @JsonPropertyDescription("How long such a connection may be silent and still count. Default 1h.")
            @DurationText
            String silentFor,

            @JsonPropertyDescription(
                    "Whether a worker's calls keep them awake, and a consumer of a queue is left running. Default true.")
            @Nullable
            Boolean workers,

            @JsonPropertyDescription("Whether CPU well above a container's quiet level keeps them awake. Default true.")
            @Nullable
            Boolean cpu,

            @JsonPropertyDescription(
                    "Whether traffic of a steady period and size, such as an uptime check's or a ping's, keeps them awake. Default true.")
            @Nullable
            Boolean clockwork) {
        static final KeepAwakeSpec NONE = new KeepAwakeSpec(null, "", null, null, null);
    }

    public record WakerSpec(
            @JsonPropertyDescription("Whether a browser is held like any other caller, and gets no progress page.")
            @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            boolean hidePage,

            @JsonPropertyDescription("How long a connection may be held. Default 5m, at most 1h.") @DurationText
            String holdFor,

            @JsonPropertyDescription(
                    "How long routes get to take in the waker before pods are stopped. Default 2s. Raise it for a load balancer that registers pods itself.")
            @DurationText
            String settleFor,

            @JsonPropertyDescription("How many connections may be held at once. Default 1000, at most 2000.")
            @Min(1)
            @Max(2000)
            @Nullable
            Integer maxHeld,

            @JsonPropertyDescription(
                    "Paths of health checks. During sleep, their GET or HEAD is answered and wakes nothing.")
            @Size(max = 50)
            List<@Size(max = 256) @Pattern("^/[^?\\s]*$") String> healthPaths,

            @JsonPropertyDescription(
                    "Parts of the user agents of health checks, in any case. They add to those of common load balancers, collectors, uptime monitors and link previewers.")
            @Size(max = 50)
            List<@Size(min = 1, max = 128) String> healthUserAgents,

            @JsonPropertyDescription(
                    "Whether a request for a WebSocket wakes them. If not, a forgotten tab gets a 503. Default true.")
            @Nullable
            Boolean webSocketsWake) {
        public static WakerSpec of(boolean hidePage) {
            return new WakerSpec(hidePage, "", "", null, List.of(), List.of(), null);
        }
    }

    /** The rule that Ebb recommends. */
    public static RuleSpec dryRun(List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork) {
        checkArgument(!workloads.isEmpty(), "the rule needs a workload");
        return of(
                workloads,
                idleAfter,
                Mode.DryRun,
                ignoresClockwork ? new KeepAwakeSpec(null, "", null, null, false) : null,
                List.of(),
                List.of(),
                null);
    }

    /** With no workloads, it is for the whole namespace. */
    public static RuleSpec of(
            List<Peer> workloads,
            Duration idleAfter,
            Mode mode,
            @Nullable KeepAwakeSpec keepAwake,
            List<RuleName> dependsOn,
            List<String> allowDependants,
            @Nullable WakerSpec waker) {
        return new RuleSpec(
                workloads.stream().map(WorkloadRef::to).toList(),
                workloads.isEmpty() ? LabelSelector.ALL : null,
                Durations.text(idleAfter),
                mode,
                List.of(),
                "",
                null,
                false,
                "",
                List.of(),
                keepAwake,
                List.of(),
                List.of(),
                dependsOn,
                allowDependants,
                waker);
    }

    /** The whole object, to be created or printed. */
    public Map<String, Object> manifest(RuleName name) {
        return Fields.of(
                "apiVersion",
                Kind.RULE.apiVersion(),
                "kind",
                Kind.RULE.title,
                "metadata",
                Fields.of("name", name.name(), "namespace", name.namespace()),
                "spec",
                KubeJson.plain(this));
    }
}
