package dev.ebb.controller.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ebb.controller.kube.Exclusion;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Something that can be stopped, as the cluster has it now.
 *
 * @param id how a status lists it
 * @param replicas for a CronJob, 1 unless it is suspended
 * @param version its {@code resourceVersion}
 *  @param revision changes with its pods' template, their resources aside
 * @param owner what controls it, or empty
 * @param busy whether it is a CronJob with a Job under way
 * @param trouble why its pods can't be made, or empty
 */
record Workload(
        Member id,
        Peer peer,
        int replicas,
        String version,
        Map<String, String> labels,
        PodTemplate template,
        StopNote note,
        int firstOrdinal,
        String revision,
        boolean excluded,
        String owner,
        boolean deletesClaims,
        String governingService,
        boolean busy,
        String trouble) {
    /** {@code scale} is the subresource of a custom kind, which may keep its replicas anywhere. */
    static Workload read(String apiVersion, String kind, String resource, Tree object, @Nullable Tree scale) {
        Tree metadata = object.at("metadata");
        Member id = Member.listed(apiVersion, kind, resource, metadata.text("name"));
        Tree template =
                id.isCronJob() ? object.at("spec", "jobTemplate", "spec", "template") : object.at("spec", "template");
        return new Workload(
                id,
                id.peer(metadata.text("namespace")),
                id.isCronJob()
                        ? (object.is("spec", "suspend") ? 0 : 1)
                        : (int) (scale == null ? object : scale).number("spec", "replicas"),
                (scale == null ? object : scale).text("metadata", "resourceVersion"),
                metadata.labels("labels"),
                PodTemplate.read(template),
                StopNote.read(metadata),
                (int) (kind.equals("StatefulSet") ? object.number("spec", "ordinals", "start") : 0),
                digest(metadata.text("uid") + canonical(template.value())),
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
                apiVersion.equals("apps/v1") ? failure(object) : "");
    }

    private static String failure(Tree object) {
        return object.each("status", "conditions")
                .filter(each -> each.text("type").equals("ReplicaFailure") && each.is("status"))
                .map(each -> each.text("message"))
                .findFirst()
                .orElse("");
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
            case List<?> items -> items.stream().map(Workload::canonical).collect(Collectors.joining(",", "[", "]"));
            case null, default -> String.valueOf(value);
        };
    }

    static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 10);
    }

    String name() {
        return id.name();
    }

    String title() {
        return id.title();
    }
}
