package dev.ebb.controller;

import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.v1.Peer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that the operator needs of a controller. Any thread may call it. */
public interface Observations {
    /** Whether the cluster has been listed, without which no report can be named and no answer is whole. */
    boolean isReady();

    /** It may wait for the map. */
    ObservedUse usage(Set<Peer> workloads);

    UsageProfiles profiles();

    /** Notes the rule that has stopped a workload, or that none has. */
    void setAsleep(Peer workload, @Nullable String rule);
}
