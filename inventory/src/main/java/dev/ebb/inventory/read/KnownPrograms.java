package dev.ebb.inventory.read;

import dev.ebb.inventory.Program;
import dev.ebb.kube.json.Tree;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises what a container runs. */
final class KnownPrograms {
    private static final Pattern TUNNEL = Pattern.compile(
            "cloudflared|ngrok|tailscale|tunnel|inlets|\\b(frpc|chisel|autossh|rathole|zrok|tsnet|pagekite)\\b");
    private static final Pattern MESH_PROXY =
            Pattern.compile("istio-proxy|linkerd-proxy|consul-dataplane|envoy-sidecar|kuma-sidecar");
    private static final Pattern EXPORTER = Pattern.compile("exporter|\\bmetrics\\b");

    private KnownPrograms() {}

    static Program of(Tree pod, Tree container) {
        Program program = new Program(kind(pod, container), execProbeSeconds(container));
        return program.equals(Program.OTHER) ? Program.OTHER : program;
    }

    private static Program.Kind kind(Tree pod, Tree container) {
        String names = String.join(" ", container.text("name"), imageName(container), executable(container));
        if (MESH_PROXY.matcher(names).find()) {
            return Program.Kind.MESH_PROXY;
        }
        if (DataStores.losesData(pod, container)) {
            return Program.Kind.EPHEMERAL_STORE;
        }
        if (TUNNEL.matcher(names).find()) {
            return Program.Kind.TUNNEL;
        }
        return EXPORTER.matcher(names).find() ? Program.Kind.METRICS_EXPORTER : Program.Kind.OTHER;
    }

    /** Without its registry, its folders and its tag. */
    static String imageName(Tree container) {
        String image = container.text("image").split("@", 2)[0];
        return image.substring(image.lastIndexOf('/') + 1).split(":", 2)[0];
    }

    /** Without its folders. Empty if the image decides. */
    static String executable(Tree container) {
        String path = container.each("command").map(Tree::text).findFirst().orElse("");
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static int execProbeSeconds(Tree container) {
        return Stream.of("livenessProbe", "readinessProbe", "startupProbe")
                .map(container::at)
                .filter(probe -> probe.at("exec").exists())
                .mapToInt(probe -> (int) Math.max(1, probe.number("timeoutSeconds")))
                .max()
                .orElse(0);
    }
}
