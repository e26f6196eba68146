package dev.ebb.api.rule;

import dev.ebb.common.Peers;
import dev.ebb.kube.meta.Reason;
import dev.ebb.v1.Peer;
import io.fabric8.generator.annotation.Required;

/** A member that can't be stopped safely. {@code reason} is one word, and {@code message} is for people. */
public record LeftRunning(
        String group, @Required String kind, @Required String name, String reason, String message) {
    public static final String DATA = "EphemeralData";
    public static final String CONSUMER = "Consumer";
    public static final String TUNNEL = "Tunnel";
    public static final String CALLED = "StillCalled";

    public static LeftRunning of(Peer workload, Reason why) {
        return new LeftRunning(workload.getGroup(), workload.getKind(), workload.getName(), why.word(), why.message());
    }

    public Peer peer(String namespace) {
        return Peers.of(group, kind, namespace, name);
    }

    /** Whether {@code keepAwake.workers} is what has it left running. */
    public boolean isWaitingForWork() {
        return reason.equals(CONSUMER) || reason.equals(TUNNEL);
    }
}
