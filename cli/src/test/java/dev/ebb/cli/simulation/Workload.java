package dev.ebb.cli.simulation;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import java.util.List;

/** A Deployment as its owner wants it, and what its program truly needs. */
final class Workload {
    static final long MIB = 1 << 20;

    /** What each container is seen to use. */
    static final int USED_MILLICORES = 5;

    static final long USED_BYTES = 100 * MIB;

    final String name;

    /** Empty if no rule covers it. */
    final String rule;

    /** Its scaler's, or empty if it has none. */
    final String updateMode;

    final boolean hasService;

    /** It runs out of memory as it starts with a lower limit, which no sample shows. */
    final long neededBytes;

    int replicas;

    private Workload(Schedule schedule, String name, String rule, boolean scaled, boolean hasService) {
        this.name = name;
        this.rule = rule;
        this.hasService = hasService;
        updateMode = scaled ? schedule.oneOf(List.of("Auto", "Auto", "InPlaceOrRecreate")) : "";
        neededBytes = schedule.oneOf(List.of(100, 300, 600)) * MIB;
        replicas = 1 + schedule.below(2);
    }

    /** One rule covers a and b, and another c. Scalers size b and d. */
    static List<Workload> draw(Schedule schedule) {
        return List.of(
                new Workload(schedule, "a", "front", false, true),
                new Workload(schedule, "b", "front", true, !schedule.oneIn(3)),
                new Workload(schedule, "c", "back", false, true),
                new Workload(schedule, "d", "", true, true));
    }

    boolean startsWith(Tree container) {
        return ContainerResources.read(container).memory().limit() >= neededBytes;
    }
}
