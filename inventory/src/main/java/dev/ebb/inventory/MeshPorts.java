package dev.ebb.inventory;

import java.util.List;

/** Where the proxies of Istio, Linkerd and Consul take a pod's inbound traffic, whatever port was called. */
public final class MeshPorts {
    public static final List<Integer> INBOUND = List.of(15_006, 15_008, 4_143, 20_000);

    private MeshPorts() {}

    /** Whether a call that arrives on this port may have been made to any other. A node proxy is none of the pod's containers. */
    public static boolean isRedirected(Pod pod, int port) {
        return INBOUND.contains(port)
                && (pod.runs(Program.Kind.MESH_PROXY) || pod.ports().stream().noneMatch(own -> own.number() == port));
    }
}
