package dev.ebb.cli;

import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Hosts of a testbed that stand for pods, each of a Deployment of its own name, and a cluster file that says so. */
final class Pods {
    private final Testbed testbed;
    private final StringBuilder manifests = new StringBuilder();

    Pods(Testbed testbed) {
        this.testbed = testbed;
    }

    Host add(String name) {
        UUID uid = UUID.randomUUID();
        Host host = testbed.host(name, "pod" + uid + "/app");
        manifests.append("""
            ---
            apiVersion: v1
            kind: Pod
            metadata:
              name: %1$s-1
              namespace: shop
              uid: %2$s
              ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: %1$s, uid: uid-%1$s, controller: true}]
            spec:
              nodeName: node1
              containers: [{name: app, readinessProbe: {tcpSocket: {port: 8080}}}]
            status:
              podIPs: [{ip: "%3$s"}, {ip: "%4$s"}]
            """.formatted(
                        name, uid, host.ipv4().getHostAddress(), host.ipv6().getHostAddress()));
        return host;
    }

    /** Another container of a pod. */
    Host sidecar(Host pod) {
        return pod.inCgroup(pod.cgroup().getParent().getFileName() + "/sidecar");
    }

    Path file(Path directory) throws IOException {
        return Files.writeString(directory.resolve("cluster.yaml"), manifests);
    }
}
