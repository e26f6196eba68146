package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A workload as a rule's status records it.
 *
 * @param replicas what a wake restores; a CronJob has 1 unless it was suspended already
 * @param scaler the ScaledObject that Ebb pauses, or empty
 * @param podLabels those that its pods had, by which NetworkPolicies chose them
 */
public record Member(
        String apiVersion,
        String kind,
        String resource,
        String name,
        int replicas,
        int stage,
        State state,
        String scaler,
        Map<String, String> podLabels) {

    public enum State {
        /** The rule is awake, so nothing is recorded. */
        LISTED(""),
        /** Recorded, and not stopped yet. */
        RUNNING("Running"),
        STOPPED("Stopped"),
        /** Ebb has done its part, and leaves its replicas to others again. */
        STARTED("Started");

        private final String text;

        State(String text) {
            this.text = text;
        }

        private static State read(String text) {
            for (State state : values()) {
                if (state.text.equals(text)) {
                    return state;
                }
            }
            return STOPPED;
        }
    }

    static Member read(Tree member) {
        return new Member(
                member.text("apiVersion"),
                member.text("kind"),
                member.text("resource"),
                member.text("name"),
                (int) member.number("replicas"),
                (int) member.number("stage"),
                State.read(member.text("state")),
                member.text("scaler"),
                member.labels("podLabels"));
    }

    static Member listed(String apiVersion, String kind, String resource, String name) {
        return new Member(apiVersion, kind, resource, name, 0, 0, State.LISTED, "", Map.of());
    }

    static List<Member> inStartOrder(List<Member> members) {
        return members.stream().sorted(Comparator.comparingInt(Member::stage)).toList();
    }

    public Peer peer(String namespace) {
        return Peers.of(apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/'))), kind, namespace, name);
    }

    boolean isCronJob() {
        return apiVersion.startsWith("batch/") && kind.equals("CronJob");
    }

    /** A StatefulSet removes its pods one by one, and none while another is unready. */
    boolean endsInTurn() {
        return kind.equals("StatefulSet") && replicas > 1;
    }

    String path(String namespace) {
        return Paths.of(apiVersion, namespace, resource, name);
    }

    String title() {
        return kind + " " + name;
    }

    Member in(State next) {
        return new Member(apiVersion, kind, resource, name, replicas, stage, next, scaler, podLabels);
    }

    Member recorded(int count, int inStage, String pausing, Map<String, String> labels) {
        return new Member(apiVersion, kind, resource, name, count, inStage, State.RUNNING, pausing, labels);
    }

    Map<String, Object> json() {
        Map<String, Object> json =
                Fields.of("apiVersion", apiVersion, "kind", kind, "resource", resource, "name", name);
        if (state != State.LISTED) {
            json.putAll(Fields.of(
                    "replicas",
                    replicas,
                    "stage",
                    stage,
                    "state",
                    state.text,
                    "scaler",
                    scaler,
                    "podLabels",
                    podLabels.isEmpty() ? null : podLabels));
        }
        return json;
    }
}
