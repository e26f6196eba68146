package dev.ebb.cli.simulation;

import dev.ebb.common.Address;
import dev.ebb.kube.json.Tree;
import java.time.Instant;

/** A pod as it truly is, whatever the watches have told. */
final class ActualPod {
    final long cgroup;
    final String name;
    final String workload;
    final String node;
    final Address address;
    final Instant started;

    /** Of its Deployment, when it was made. */
    final Tree template;

    /** {@link Instant#MAX} if it runs out of memory as it starts. */
    Instant listensFrom;

    Instant ended = Instant.MAX;

    /** What its condition Ready said at the last step, and since when Ebb has had that say false. */
    boolean ready;

    Instant withdrawnAt = Instant.MAX;
    boolean terminating;

    ActualPod(long cgroup, String workload, String node, Address address, Instant started, Tree template) {
        this.cgroup = cgroup;
        this.name = workload + "-" + cgroup;
        this.workload = workload;
        this.node = node;
        this.address = address;
        this.started = started;
        this.template = template;
    }

    /** The one container of a pod's object, or of a template. */
    static Tree container(Tree pod) {
        return pod.each("spec", "containers").findFirst().orElseThrow();
    }

    /** Its UID is its name. */
    String uid() {
        return name;
    }

    @Override
    public String toString() {
        return name + " at " + address + " on " + node + " from " + started;
    }
}
