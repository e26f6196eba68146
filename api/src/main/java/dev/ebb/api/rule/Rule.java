package dev.ebb.api.rule;

import dev.ebb.common.Peers;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Event;
import dev.ebb.kube.meta.Owner;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An AutoStoppingRule.
 *
 * @param version its {@code resourceVersion}
 * @param request the annotation {@link #REQUEST}, or empty
 * @param keepAwakeUntil the annotation {@link #KEEP_AWAKE_UNTIL}
 * @param touch what a person last did to its workloads; {@code forward} is the last port-forward
 * @param policy the AutoStoppingPolicy that has made it, if one has
 * @param template the annotation {@link #TEMPLATE}, or empty
 * @param malformed why its annotations or its spec can't be read; empty if they can
 */
public record Rule(
        String namespace,
        String name,
        String uid,
        String version,
        long generation,
        boolean deleting,
        List<String> finalizers,
        Map<String, String> labels,
        String request,
        @Nullable Instant keepAwakeUntil,
        Touch touch,
        Touch forward,
        @Nullable Owner policy,
        String template,
        String malformed,
        RuleSettings settings,
        RuleStatus status) {
    public static final String API_VERSION = ApiPaths.API_VERSION;
    public static final String KIND = Kind.RULE.title;
    public static final String RESOURCE = Kind.RULE.plural;

    /** {@code sleep} or {@code wake}, then any text that makes it differ from the last request. */
    public static final String REQUEST = "ebb.dev/request";

    public static final String KEEP_AWAKE_UNTIL = "ebb.dev/keep-awake-until";

    /** What its policy has last given it, as JSON, by which its owner's changes are told apart. */
    public static final String TEMPLATE = "ebb.dev/policy-template";

    /** Keeps a rule, and so its record of replicas, until its workloads and its Ingress are restored. */
    public static final String FINALIZER = "ebb.dev/restore";

    /** With an empty name, of the namespace's rules; with an empty namespace too, of all. */
    public static String path(String namespace, String name) {
        return Kind.RULE.path(namespace, name);
    }

    public static Rule read(Tree object) {
        Tree metadata = object.at("metadata");
        String malformed = "";
        Instant keepAwakeUntil = null;
        RuleSettings spec = RuleSettings.of(KubeJson.read(Tree.ABSENT, RuleSpec.class));
        // Its status must stay within reach, whatever else is wrong with it.
        try {
            spec = RuleSettings.of(KubeJson.read(object.at("spec"), RuleSpec.class));
            keepAwakeUntil = metadata.time("annotations", KEEP_AWAKE_UNTIL);
        } catch (IllegalArgumentException e) {
            malformed = String.valueOf(e.getMessage());
        }
        return new Rule(
                metadata.text("namespace"),
                metadata.text("name"),
                metadata.text("uid"),
                metadata.text("resourceVersion"),
                (long) metadata.number("generation"),
                metadata.at("deletionTimestamp").exists(),
                metadata.texts("finalizers"),
                metadata.labels("labels"),
                metadata.text("annotations", REQUEST),
                keepAwakeUntil,
                new Touch(metadata.text("annotations", Touch.LAST)),
                new Touch(metadata.text("annotations", Touch.LAST_FORWARD)),
                Owner.of(object, Kind.POLICY),
                metadata.text("annotations", TEMPLATE),
                malformed,
                spec,
                KubeJson.read(object.at("status"), RuleStatus.class));
    }

    public String path() {
        return path(namespace, name);
    }

    public RuleName id() {
        return new RuleName(namespace, name);
    }

    /** Whether a request with this verb has not been acted on yet. */
    public boolean asks(String verb) {
        return !request.equals(status.request()) && (request.equals(verb) || request.startsWith(verb + " "));
    }

    /** Whether a person has done something that has not been acted on yet. */
    public boolean isTouched() {
        return !touch.text().isEmpty() && !touch.text().equals(status.touch());
    }

    /** Whether somebody waits for it to wake. */
    public boolean isAwaited() {
        return status.phase() == Phase.WAKING
                ? status.wakes().stream().limit(1).noneMatch(Wake::isUnasked)
                : status.phase() != Phase.AWAKE && (asks("wake") || isTouched());
    }

    /** The pause that is in force, if any. Editing the rule ends it. */
    public RuleStatus.@Nullable Pause pauseAt(Instant now) {
        return status.pause() instanceof RuleStatus.Pause pause
                        && pause.generation() == generation
                        && pause.until().isAfter(now)
                ? pause
                : null;
    }

    /** What it covers, also what it leaves running. Until it has a status, only those that it names. */
    public List<Peer> workloads() {
        Stream<Peer> left = status.leftRunning().stream().map(each -> each.peer(namespace));
        Stream<Peer> covered = status.workloads().isEmpty()
                        && status.leftRunning().isEmpty()
                ? settings.workloads().stream()
                        .map(each -> each.toBuilder().setNamespace(namespace).build())
                : status.workloads().stream().map(member -> member.peer(namespace));
        return Stream.concat(covered, left).sorted(Peers.ORDER).toList();
    }

    public List<Map<String, String>> asOwner() {
        return new Owner(Kind.RULE, name, uid).references();
    }

    public Event.Subject subject() {
        return new Event.Subject(KIND, namespace, name, uid);
    }

    /** Whether it waits for pods: in a wake, and for {@code holdFor} after one that ended without them. */
    public boolean awaitsPods(Instant now) {
        return status.phase() == Phase.WAKING
                || (status.phase() == Phase.AWAKE
                        && !deleting
                        && status.conditions().stream()
                                .anyMatch(each -> each.type().equals(RuleStatus.WOKEN))
                        && status.since() instanceof Instant since
                        && since.plus(settings.waker().holdFor()).isAfter(now));
    }

    public boolean isKeptAwake(Instant now) {
        return keepAwakeUntil != null && keepAwakeUntil.isAfter(now);
    }
}
