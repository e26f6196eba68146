package dev.ebb.cluster;

import dev.ebb.harness.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The real Traefik and the real CoreDNS, as pods that every namespace may use. */
final class Shared {
    static final String DNS = "10.96.0.53";
    static final int INGRESS_PORT = 30088;
    static final String INGRESS = Cluster.NODE1 + ":" + INGRESS_PORT;
    static final Path TOOLS = Lab.STATE.resolve("tools/bin");

    /** All that Traefik needs and busybox lacks. */
    static final String LOADER = "/lib64/ld-linux-x86-64.so.2";

    private Shared() {}

    static void install(Cluster cluster) throws IOException {
        cluster.apply(
                "shared",
                Files.readString(Lab.ROOT.resolve("lab/tests/src/test/resources/shared.yaml")),
                real(
                                "traefik",
                                "/tools/traefik --global.checknewversion=false --global.sendanonymoususage=false"
                                        + " --entrypoints.web.address=:8080 --providers.kubernetesingress")
                        .service("{type: NodePort, ports: [{port: 80, targetPort: 8080, nodePort: %d}]}"
                                .formatted(INGRESS_PORT))
                        .deployment(),
                real("coredns", "/tools/coredns -conf /tmp/Corefile")
                        .container("ports: [{containerPort: 53, protocol: UDP}]")
                        .service("{clusterIP: %s, ports: [{port: 53, protocol: UDP}]}".formatted(DNS))
                        .deployment());
    }

    /** It has a host, or it would get other tests' calls until Traefik has met their own Ingresses. */
    static String ingress(String host, String service) {
        return """
                apiVersion: networking.k8s.io/v1
                kind: Ingress
                metadata: {name: %s}
                spec:
                  rules:
                    - host: "%s"
                      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: %s, port: {number: 80}}}}]}
                """.formatted(host.replace(".test", ""), host, service);
    }

    /** A pod of one of the lab's own programs. */
    private static App real(String name, String command) {
        return new App(name, "node1", "printf '. {\\n kubernetes cluster.local\\n}\\n' >/tmp/Corefile; exec " + command)
                .pod("automountServiceAccountToken: true")
                .pod("volumes: [{name: tools, hostPath: {path: '%s'}}, {name: loader, hostPath: {path: %s}}]"
                        .formatted(TOOLS, LOADER))
                .container("""
                        volumeMounts:
                          - {name: tools, mountPath: /tools, readOnly: true}
                          - {name: loader, mountPath: %s, readOnly: true}
                        """.formatted(LOADER));
    }
}
