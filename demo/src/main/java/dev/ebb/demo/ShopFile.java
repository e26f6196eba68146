package dev.ebb.demo;

import java.net.InetAddress;

/** The parts of the cluster file that names the shop's addresses, as Kubernetes would. */
final class ShopFile {
    private ShopFile() {}

    static String node(InetAddress address) {
        return """
            apiVersion: v1
            kind: Node
            metadata: {name: %s}
            status:
              addresses: [{type: InternalIP, address: %s}]
            """.formatted(Shop.NODE, address.getHostAddress());
    }

    static String pod(ShopWorkload member, InetAddress address) {
        return """
            ---
            apiVersion: v1
            kind: Pod
            metadata:
              namespace: shop
              name: %1$s-0
              uid: %2$s
              ownerReferences: [{apiVersion: apps/v1, kind: %3$s, name: %1$s, controller: true}]
            spec:
              nodeName: %4$s
              containers:
              - name: app
                ports: [{containerPort: %5$s}]
                readinessProbe: {tcpSocket: {port: %5$s}}
            status: {phase: Running, podIP: %6$s}
            """.formatted(
                member.workload(), member.podUid(), member.kind, Shop.NODE, member.port, address.getHostAddress());
    }
}
