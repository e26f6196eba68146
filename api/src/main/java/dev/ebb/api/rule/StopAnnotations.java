package dev.ebb.api.rule;

import com.google.common.primitives.Ints;
import dev.ebb.kube.json.Tree;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The annotations by which a stopped workload explains itself. They are all that is needed to bring it back, where a
 * backup has dropped its rule's status.
 *
 * @param replicas what comes back; 0 if there is no note
 * @param scaler the ScaledObject that was paused, or empty
 */
public record StopAnnotations(int replicas, String scaler) {
    public static final StopAnnotations NONE = new StopAnnotations(0, "");

    private static final String WHY = "ebb.dev/stopped";
    private static final String REPLICAS = "ebb.dev/restore-replicas";
    private static final String SCALER = "ebb.dev/restore-scaler";

    public static StopAnnotations read(Tree metadata) {
        return Ints.tryParse(metadata.text("annotations", REPLICAS)) instanceof Integer replicas && replicas > 0
                ? new StopAnnotations(replicas, metadata.text("annotations", SCALER))
                : NONE;
    }

    public static StopAnnotations of(Member member) {
        return member.state() == Member.State.STOPPED && member.replicas() > 0
                ? new StopAnnotations(member.replicas(), member.scaler())
                : NONE;
    }

    public boolean exists() {
        return replicas > 0;
    }

    /** For a merge patch, which takes away what is null. */
    public Map<String, @Nullable String> annotations(String why) {
        Map<String, @Nullable String> annotations = new HashMap<>();
        annotations.put(WHY, exists() ? why : null);
        annotations.put(REPLICAS, exists() ? Integer.toString(replicas) : null);
        annotations.put(SCALER, scaler.isEmpty() ? null : scaler);
        return annotations;
    }
}
