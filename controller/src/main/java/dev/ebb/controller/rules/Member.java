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
 */
public record Member(
        String apiVersion,
        String kind,
        String resource,
        String name,
        int replicas,
        int stage,
        State state,
        String scaler) {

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
                member.text("scaler"));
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

    String path(String namespace) {
        return Paths.of(apiVersion, namespace, resource, name);
    }

    String title() {
        return kind + " " + name;
    }

    Member in(State next) {
        return new Member(apiVersion, kind, resource, name, replicas, stage, next, scaler);
    }

    Member recorded(int count, int inStage, String pausing) {
        return new Member(apiVersion, kind, resource, name, count, inStage, State.RUNNING, pausing);
    }

    Map<String, Object> json() {
        Map<String, Object> json =
                Fields.of("apiVersion", apiVersion, "kind", kind, "resource", resource, "name", name);
        if (state != State.LISTED) {
            json.putAll(Fields.of("replicas", replicas, "stage", stage, "state", state.text, "scaler", scaler));
        }
        return json;
    }
}
