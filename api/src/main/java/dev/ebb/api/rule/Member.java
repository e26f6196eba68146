package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.common.Peers;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Peer;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A workload as a rule's status records it. */
public record Member(
        @Required String apiVersion,
        @Required String kind,
        @Required String resource,
        @Required String name,

        @JsonPropertyDescription("What a wake restores. A CronJob has 1 unless it was suspended already.") @Min(0)
        int replicas,

        @JsonPropertyDescription("Lower stages start first.")
        int stage,

        State state,

        @JsonPropertyDescription("The KEDA ScaledObject that is paused, as it would keep a replica.")
        String scaler,

        @JsonPropertyDescription("Those that its pods had.") Map<String, String> podLabels,

        @JsonPropertyDescription("What its pods requested together, and where they ran.") @Nullable
        PodFootprint footprint) {
    public enum State {
        /** The rule is awake, so nothing is recorded. */
        @JsonIgnore
        LISTED,
        /** Recorded, and not stopped yet. */
        @JsonProperty("Running")
        RUNNING,
        @JsonEnumDefaultValue
        @JsonProperty("Stopped")
        STOPPED,
        /** Ebb has done its part, and leaves its replicas to others again. */
        @JsonProperty("Started")
        STARTED
    }

    public Member {
        state = Objects.requireNonNullElse(state, State.LISTED);
    }

    public static Member listed(String apiVersion, String kind, String resource, String name) {
        return new Member(apiVersion, kind, resource, name, 0, 0, State.LISTED, "", Map.of(), null);
    }

    public static List<Member> inStartOrder(List<Member> members) {
        return members.stream().sorted(Comparator.comparingInt(Member::stage)).toList();
    }

    public Peer peer(String namespace) {
        return Peers.of(Kind.groupOf(apiVersion), kind, namespace, name);
    }

    public boolean isCronJob() {
        return kind.equals(Kind.CRON_JOB.title) && apiVersion.startsWith(Kind.CRON_JOB.group + "/");
    }

    /** A StatefulSet removes its pods one by one, and none while another is unready. */
    public boolean endsInTurn() {
        return kind.equals("StatefulSet") && replicas > 1;
    }

    public String path(String namespace) {
        return ApiPaths.of(apiVersion, namespace, resource, name);
    }

    public String title() {
        return kind + " " + name;
    }

    public Member in(State next) {
        return new Member(apiVersion, kind, resource, name, replicas, stage, next, scaler, podLabels, footprint);
    }

    public Member recorded(int count, int inStage, String pausing, Map<String, String> labels) {
        return new Member(apiVersion, kind, resource, name, count, inStage, State.RUNNING, pausing, labels, footprint);
    }

    public Member with(PodFootprint freed) {
        return new Member(apiVersion, kind, resource, name, replicas, stage, state, scaler, podLabels, freed);
    }

    @JsonGetter("replicas")
    @Nullable
    Integer recordedReplicas() {
        return state == State.LISTED ? null : replicas;
    }

    @JsonGetter("stage")
    @Nullable
    Integer recordedStage() {
        return state == State.LISTED ? null : stage;
    }

    @JsonGetter("state")
    @Nullable
    State recordedState() {
        return state == State.LISTED ? null : state;
    }
}
