package dev.ebb.operator.snapshot;

import dev.ebb.api.Exclusion;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.StopAnnotations;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.common.Digests;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A workload, as the cluster has it now.
 *
 * @param id how a status lists it
 * @param replicas for a CronJob, 1 unless it is suspended
 * @param version its {@code resourceVersion}
 *  @param revision changes with its pods' template, their resources aside
 * @param owner what controls it, or empty
 * @param busy whether it is a CronJob with a Job under way
 * @param skipsScalerRules whether it opts out of every WorkloadScalerRule
 */
public record WorkloadView(
        Member id,
        Peer peer,
        int replicas,
        String version,
        Map<String, String> labels,
        PodTemplate template,
        StopAnnotations note,
        int firstOrdinal,
        String revision,
        boolean excluded,
        String owner,
        boolean deletesClaims,
        String governingService,
        boolean busy,
        boolean skipsScalerRules,
        RolloutView rollout) {
    public static WorkloadView read(Kind kind, Tree object) {
        return read(kind.apiVersion(), kind.title, kind.plural, object, null);
    }

    /** One that is not there, or that can't be read. {@code resource} is empty for the latter. */
    static WorkloadView absent(String apiVersion, String resource, Peer peer) {
        Tree named = new Tree(Map.of("metadata", Map.of("namespace", peer.getNamespace(), "name", peer.getName())));
        return read(apiVersion, peer.getKind(), resource, named, null);
    }

    /** The fields that lead to its pods' template. A custom kind may keep none there. */
    public static List<String> templatePath(Member id) {
        return id.isCronJob() ? List.of("spec", "jobTemplate", "spec", "template") : List.of("spec", "template");
    }

    /** {@code scale} is the subresource of a custom kind, which may keep its replicas anywhere. */
    public static WorkloadView read(
            String apiVersion, String kind, String resource, Tree object, @Nullable Tree scale) {
        Tree metadata = object.at("metadata");
        Member id = Member.listed(apiVersion, kind, resource, metadata.text("name"));
        Tree template = object.at(templatePath(id).toArray(String[]::new));
        return new WorkloadView(
                id,
                id.peer(metadata.text("namespace")),
                id.isCronJob()
                        ? (object.is("spec", "suspend") ? 0 : 1)
                        : (int) (scale == null ? object : scale).number("spec", "replicas"),
                (scale == null ? object : scale).text("metadata", "resourceVersion"),
                metadata.labels("labels"),
                PodTemplate.read(template),
                StopAnnotations.read(metadata),
                (int) (kind.equals("StatefulSet") ? object.number("spec", "ordinals", "start") : 0),
                Digests.of(metadata.text("uid") + canonical(template.value())),
                Exclusion.isMarked(metadata),
                metadata.each("ownerReferences")
                        .filter(owner -> owner.is("controller"))
                        .map(owner -> owner.text("kind") + " " + owner.text("name"))
                        .findFirst()
                        .orElse(""),
                object.text("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
                        .equals("Delete"),
                kind.equals("StatefulSet") ? object.text("spec", "serviceName") : "",
                id.isCronJob() && object.each("status", "active").findAny().isPresent(),
                ScalerRule.isRefusedBy(metadata),
                RolloutView.read(Kind.ofWorkload(id.peer("")), object, template));
    }

    private static String canonical(@Nullable Object value) {
        return switch (value) {
            case Map<?, ?> fields ->
                fields.entrySet().stream()
                        // Or each change by a WorkloadScaler would count as a sign of life.
                        .filter(field -> !field.getKey().equals("resources"))
                        .map(field -> field.getKey() + ":" + canonical(field.getValue()))
                        .sorted()
                        .collect(Collectors.joining(",", "{", "}"));
            case List<?> items ->
                items.stream().map(WorkloadView::canonical).collect(Collectors.joining(",", "[", "]"));
            case null, default -> String.valueOf(value);
        };
    }

    public String name() {
        return id.name();
    }

    public String title() {
        return id.title();
    }

    public String path() {
        return id.path(peer.getNamespace());
    }

    public boolean exists() {
        return !version.isEmpty();
    }

    public boolean is(Kind kind) {
        return kind.isKindOf(peer);
    }

    public boolean isBatch() {
        return is(Kind.JOB) || is(Kind.CRON_JOB);
    }

    /** Why its pods can't be made, or empty. */
    public String trouble() {
        return rollout.failure() instanceof Condition failure ? failure.message() : "";
    }

    /** How many pods it asks for, or will again when Ebb wakes it. */
    public int wantedReplicas() {
        return id.isCronJob() ? 0 : Math.max(replicas, note.replicas());
    }

    public int missingReplicas() {
        return Math.max(0, wantedReplicas() - rollout.pods());
    }
}
